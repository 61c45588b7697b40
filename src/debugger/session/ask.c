#include "debugger/session/ask.h"

#include "base/text.h"
#include "debugger/session/session.h"

enum {
    COMMAND_SIZE = 2,
    /* Bytes of questions that are kept for the next stop. */
    WORKING_SET_LIMIT = 16 << 10,
};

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

static struct error *explain(const struct reply *reply) {
    for (size_t i = 0; i < COUNT_OF(explanations); i++) {
        if (explanations[i].error == reply->error)
            return error_new(ERROR_FAILED, "%s", explanations[i].text);
    }
    const char *name = jdwp_error_name(reply->error);
    return error_new(reply->error == JDWP_ERROR_NOT_IMPLEMENTED ? ERROR_UNSUPPORTED : ERROR_FAILED,
                     "the JVM refuses %s with error %d (%s)", jdwp_command_name(reply->command), reply->error,
                     name ? name : "unknown");
}

/* The command's number and then its body, valid until the next call. */
static const struct buffer *encode(struct debugger *debugger, enum jdwp_command command,
                                   const struct argument *arguments, size_t count) {
    struct buffer *out = &debugger->question;
    out->length = 0;
    jdwp_write_number(out, command, COMMAND_SIZE);
    for (const struct argument *argument = arguments; argument < arguments + count; argument++) {
        if (argument->text)
            jdwp_write_string(out, argument->text);
        else if (argument->bytes)
            buffer_append(out, argument->bytes->data, argument->bytes->length);
        else
            jdwp_write_number(out, argument->number, argument->size);
    }
    return out;
}

static struct reply *send_encoded(struct debugger *debugger, struct cache *cache, const char *bytes, size_t size) {
    enum jdwp_command command = (uint8_t)bytes[0] << 8 | (uint8_t)bytes[1];
    return wire_send(&debugger->wire, cache ? &cache->arena : NULL, command, bytes + COMMAND_SIZE, size - COMMAND_SIZE);
}

static struct reply *ask_encoded(struct debugger *debugger, struct cache *cache, const char *bytes, size_t size) {
    struct interned *entry = intern(&cache->questions, &cache->arena, bytes, size);
    const struct reply *earlier = entry->value;
    /* Such a class may be prepared by now. */
    if (!earlier || earlier->error == JDWP_ERROR_CLASS_NOT_PREPARED)
        entry->value = send_encoded(debugger, cache, bytes, size);
    return entry->value;
}

struct reply *ask(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
                  const struct argument *arguments, size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    return ask_encoded(debugger, cache, question->data, question->length);
}

struct reply *ask_anew(struct debugger *debugger, struct cache *cache, enum jdwp_command command,
                       const struct argument *arguments, size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    return send_encoded(debugger, cache, question->data, question->length);
}

struct reply *ask_of_object(struct debugger *debugger, enum jdwp_command command, const struct argument *arguments,
                            size_t count) {
    const struct buffer *question = encode(debugger, command, arguments, count);
    struct reply *reply = ask_encoded(debugger, &debugger->state, question->data, question->length);
    if (debugger->is_stopped && !reply->is_noted &&
        debugger->working_set.length + question->length < WORKING_SET_LIMIT) {
        reply->is_noted = true;
        jdwp_write_int(&debugger->working_set, (int32_t)question->length);
        buffer_append(&debugger->working_set, question->data, question->length);
    }
    return reply;
}

void ask_again(struct debugger *debugger) {
    struct jdwp_reader questions = {(const uint8_t *)debugger->working_set.data, debugger->working_set.length, false};
    while (questions.left) {
        size_t size = jdwp_read_count(&questions, 1);
        ask_encoded(debugger, &debugger->state, (const char *)jdwp_read_bytes(&questions, size), size);
    }
    debugger->working_set.length = 0;
}

struct error *await(struct debugger *debugger, struct reply *reply, struct jdwp_reader *body) {
    if (body)
        *body = (struct jdwp_reader){.failed = true};
    if (!reply->has_come && debugger->host.may_defer) {
        if (!debugger->last_deferred || reply->id > debugger->last_deferred->id)
            debugger->last_deferred = reply;
        return error_new(ERROR_FAILED, "not read yet");
    }
    TRY(wire_wait(&debugger->wire, reply));
    if (reply->error)
        return explain(reply);
    if (body)
        *body = reply->body;
    return NULL;
}

bool await_if_any(struct debugger *debugger, struct reply *reply, struct jdwp_reader *body) {
    struct error *error = await(debugger, reply, body);
    bool has_come = !error;
    error_free(error); /* The caller can do without, and the next wait tells of a lost link. */
    return has_come;
}

bool await_deferred(struct debugger *debugger) {
    const struct reply *last = debugger->last_deferred;
    debugger->last_deferred = NULL;
    if (last)
        error_free(wire_wait(&debugger->wire, last)); /* The printer's next pass gets it again. */
    return last && last->has_come;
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

void cache_forget(struct cache *cache) {
    interner_free(&cache->questions);
}

void cache_free(struct debugger *debugger, struct cache *cache) {
    debugger->last_deferred = NULL;
    wire_abandon(&debugger->wire, &cache->arena);
    cache_forget(cache);
    arena_free(&cache->arena);
}
