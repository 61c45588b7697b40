#include "agent/commands/command.h"

#include "agent/gate/gate.h"
#include "agent/life_cycle.h"
#include "agent/tables/classes.h"
#include "agent/tables/objects.h"
#include "base/map.h"

static const struct command_entry *find_entry(enum jdwp_command command) {
    static const struct command_entry *const tables[] = {
        virtual_machine_commands, type_commands,       method_commands, field_commands, object_commands,
        array_commands,           thread_commands,     frame_commands,  heap_commands,  request_commands,
        hot_swap_commands,        stack_group_commands};
    static struct map by_command;
    if (!by_command.count)
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            for (const struct command_entry *entry = tables[i]; entry->run; entry++)
                map_put(&by_command, entry->command, (void *)entry);
    return map_get(&by_command, command);
}

enum jdwp_error command_read(struct command *command, enum subject kind, jobject *object) {
    JNIEnv *env = command->env;
    const struct {
        jclass type;
        enum jdwp_error otherwise;
    } kinds[] = {
        [SUBJECT_OBJECT] = {jvm.object_class, JDWP_ERROR_INVALID_OBJECT},
        [SUBJECT_TYPE] = {jvm.class_class, JDWP_ERROR_INVALID_CLASS},
        [SUBJECT_THREAD] = {jvm.thread_class, JDWP_ERROR_INVALID_THREAD},
        [SUBJECT_GROUP] = {jvm.group_class, JDWP_ERROR_INVALID_THREAD_GROUP},
        [SUBJECT_LOADER] = {jvm.loader_class, JDWP_ERROR_INVALID_CLASS_LOADER},
        [SUBJECT_STRING] = {jvm.string_class, JDWP_ERROR_INVALID_STRING},
        [SUBJECT_ARRAY] = {jvm.object_class, JDWP_ERROR_INVALID_ARRAY},
        [SUBJECT_MODULE] = {jvm.module_class, JDWP_ERROR_INVALID_MODULE},
    };
    if (!kinds[kind].type)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    uint64_t id = jdwp_read_id(command->in);
    *object = objects_get(env, id);
    /* The null loader is the bootstrap one. */
    if (!id && kind == SUBJECT_LOADER)
        return JDWP_ERROR_NONE;
    if (!*object)
        return kind == SUBJECT_MODULE ? JDWP_ERROR_INVALID_MODULE : JDWP_ERROR_INVALID_OBJECT;
    if (!JNI(IsInstanceOf, *object, kinds[kind].type) ||
        (kind == SUBJECT_THREAD && jvm_is_agent_thread(env, *object)) ||
        (kind == SUBJECT_ARRAY && classes_tag(JNI(GetObjectClass, *object)) != JDWP_TYPE_TAG_ARRAY))
        return kinds[kind].otherwise;
    return JDWP_ERROR_NONE;
}

enum jdwp_error command_check_read(const struct command *command) {
    return command->in->failed ? JDWP_ERROR_ILLEGAL_ARGUMENT : JDWP_ERROR_NONE;
}

enum jdwp_error command_write_signature(struct command *command, jclass type, bool is_generic) {
    JVMTI_OWNED char *signature = NULL;
    JVMTI_OWNED char *generic = NULL;
    CHECK_JVMTI(GetClassSignature, type, &signature, &generic);
    jdwp_write_string(command->out, signature);
    if (is_generic)
        jdwp_write_string(command->out, generic);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error run(const struct command_entry *entry, struct command *command) {
    if (entry->subject)
        CHECK(command_read(command, entry->subject, &command->subject));
    if (entry->place == OUTSIDE_GATE)
        return entry->run(command);
    gate_lock_exempt(command->env);
    enum jdwp_error error = entry->run(command);
    gate_unlock(command->env);
    return error;
}

enum jdwp_error command_execute(void *context, struct jdwp_call *call) {
    JNIEnv *env = context;
    const struct command_entry *entry = find_entry(call->command);
    if (life_cycle_is_dead())
        return JDWP_ERROR_VM_DEAD;
    if (!entry)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    if (JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY)) {
        jvm_clear_exception(env);
        return JDWP_ERROR_OUT_OF_MEMORY;
    }
    enum jdwp_error error = run(entry, &(struct command){.env = env, .call = call, .in = &call->in, .out = call->out});
    if (jvm_clear_exception(env) && !error)
        error = JDWP_ERROR_INTERNAL;
    JNI(PopLocalFrame, NULL);
    return error;
}
