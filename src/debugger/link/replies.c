#include "debugger/link/replies.h"

#include "base/text.h"

static const struct {
    enum jdwp_error error;
    const char *text;
} explanations[] = {
    {JDWP_ERROR_INVALID_THREAD, "the thread has ended, or cannot do that where it is"},
    {JDWP_ERROR_THREAD_NOT_SUSPENDED, "the thread is running; stop the program first"},
    {JDWP_ERROR_THREAD_NOT_ALIVE, "the thread has ended"},
    {JDWP_ERROR_INVALID_OBJECT, "the object has been collected, or never was"},
    {JDWP_ERROR_INVALID_CLASS, "the class has been unloaded"},
    {JDWP_ERROR_CLASS_NOT_PREPARED, "the class is not prepared yet"},
    {JDWP_ERROR_NO_MORE_FRAMES, "there is no Java frame below that one"},
    {JDWP_ERROR_OPAQUE_FRAME,
     "the JVM cannot do that here: a frame is native, an initializer or system code, the thread is not "
     "stopped at a breakpoint or a step, or it is virtual and the frame is not its top one"},
    {JDWP_ERROR_TYPE_MISMATCH, "the value is of the wrong type"},
    {JDWP_ERROR_INVALID_SLOT, "the variable has no value here"},
    {JDWP_ERROR_INVALID_CLASS_FORMAT, "a class file is malformed"},
    {JDWP_ERROR_FAILS_VERIFICATION, "a class fails verification"},
    {JDWP_ERROR_ADD_METHOD_NOT_IMPLEMENTED, "a hot swap cannot add a method; restart the program"},
    {JDWP_ERROR_DELETE_METHOD_NOT_IMPLEMENTED, "a hot swap cannot remove a method; restart the program"},
    {JDWP_ERROR_SCHEMA_CHANGE_NOT_IMPLEMENTED, "a hot swap cannot change a class's fields; restart the program"},
    {JDWP_ERROR_HIERARCHY_CHANGE_NOT_IMPLEMENTED, "a hot swap cannot change a class's supertypes; restart the program"},
    {JDWP_ERROR_CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED, "a hot swap cannot change modifiers; restart the program"},
    {JDWP_ERROR_METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED, "a hot swap cannot change modifiers; restart the program"},
    {JDWP_ERROR_CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED,
     "a hot swap cannot change nested classes, record components or permitted subclasses; restart the program"},
    {JDWP_ERROR_UNSUPPORTED_VERSION, "a class file is too new for this JVM; compile it with --release"},
    {JDWP_ERROR_OUT_OF_MEMORY, "the JVM is out of memory"},
    {JDWP_ERROR_VM_DEAD, "the JVM is ending"},
    {JDWP_ERROR_ALREADY_INVOKING, "the thread is still in an earlier call"},
};

struct error *reply_explain(const struct reply *reply) {
    for (size_t i = 0; i < COUNT_OF(explanations); i++) {
        if (explanations[i].error == reply->error)
            return error_new(ERROR_FAILED, "%s", explanations[i].text);
    }
    const char *name = jdwp_error_name(reply->error);
    return error_new(reply->error == JDWP_ERROR_NOT_IMPLEMENTED ? ERROR_UNSUPPORTED : ERROR_FAILED,
                     "the JVM refuses %s with error %d (%s)", jdwp_command_name(reply->command), reply->error,
                     name ? name : "unknown");
}

struct error *check_read(const struct jdwp_reader *body) {
    return body->failed ? error_new(ERROR_CORRUPT, "the JVM has sent a malformed reply") : NULL;
}

const char *read_text(struct jdwp_reader *body, struct arena *arena) {
    size_t size = jdwp_read_count(body, 1);
    const uint8_t *bytes = jdwp_read_bytes(body, size);
    struct buffer text = {0};
    if (bytes)
        text_add_modified_utf8(&text, bytes, size);
    const char *copy = arena_copy_text(arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}
