/* Reading and writing fields, static or not. */
#include "agent/commands/command.h"

#include "agent/jvm/typed_calls.h"
#include "base/vector.h"

enum {
    FIELD_LIMIT = 1 << 16
};

struct access {
    struct field field;
    const char *descriptor;
    jvalue value;
};

static bool is_on_object(const struct command *command) {
    return command->call->command == JDWP_OBJECT_GET_VALUES || command->call->command == JDWP_OBJECT_SET_VALUES;
}

static enum jdwp_error read_field(struct command *command, struct access *access) {
    JNIEnv *env = command->env;
    jclass type = is_on_object(command) ? JNI(GetObjectClass, command->subject) : command->subject;
    JVMTI_OWNED char *descriptor = NULL;
    if (!members_find_field(env, type, jdwp_read_id(command->in), &access->field) ||
        !(access->field.is_static || is_on_object(command)))
        return JDWP_ERROR_INVALID_FIELDID;
    CHECK_JVMTI(GetFieldName, access->field.owner, access->field.id, NULL, &descriptor, NULL);
    access->descriptor = arena_copy_text(command->call->arena, descriptor, strlen(descriptor));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error get_values(struct command *command) {
    size_t count = jdwp_read_count(command->in, JDWP_ID_SIZE);
    if (count > FIELD_LIMIT)
        return JDWP_ERROR_INVALID_LENGTH;
    jdwp_write_int(command->out, (int32_t)count);
    while (count--) {
        struct access access = {.value.j = 0};
        CHECK(read_field(command, &access));
        jvalue value = typed_get_field(command->env, command->subject, access.field, *access.descriptor);
        /* A flat field is copied to the heap. */
        if (jvm.knows_value_objects && jvm_clear_exception(command->env))
            return JDWP_ERROR_OUT_OF_MEMORY;
        values_write(command->env, command->out, *access.descriptor, value);
    }
    return JDWP_ERROR_NONE;
}

/* Sets all, or none. */
static enum jdwp_error set_values(struct command *command) {
    size_t count = jdwp_read_count(command->in, JDWP_ID_SIZE + 1);
    if (count > FIELD_LIMIT)
        return JDWP_ERROR_INVALID_LENGTH;
    struct access *accesses = arena_allocate(command->call->arena, count, sizeof *accesses);
    for (struct access *access = accesses; access < accesses + count; access++) {
        CHECK(read_field(command, access));
        /* The write would change a copy, or every place that shares this one. */
        if (!access->field.is_static && !jvm_has_identity(command->env, command->subject))
            return JDWP_ERROR_ILLEGAL_ARGUMENT;
        struct jdwp_value wire = jdwp_read_untagged(command->in, (enum jdwp_tag) * access->descriptor);
        CHECK(values_from_wire_as(command->env, wire, access->descriptor, &access->value));
    }
    CHECK(command_check_read(command));
    for (size_t i = 0; i < count; i++)
        typed_set_field(command->env, command->subject, accesses[i].field, *accesses[i].descriptor, accesses[i].value);
    return JDWP_ERROR_NONE;
}

const struct command_entry field_commands[] = {
    {JDWP_TYPE_GET_VALUES, SUBJECT_TYPE, OUTSIDE_GATE, get_values},
    {JDWP_CLASS_SET_VALUES, SUBJECT_TYPE, OUTSIDE_GATE, set_values},
    {JDWP_OBJECT_GET_VALUES, SUBJECT_OBJECT, OUTSIDE_GATE, get_values},
    {JDWP_OBJECT_SET_VALUES, SUBJECT_OBJECT, OUTSIDE_GATE, set_values},
    {0},
};
