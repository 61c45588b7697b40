/* Objects, strings and thread groups. */
#include "agent/commands/command.h"

#include "agent/commands/invoke.h"
#include "agent/tables/objects.h"

enum {
    /* From here on, JVMTI's waiters leave out those that wait to be notified. */
    FIRST_RELEASE_WITH_SEPARATE_WAITERS = 23
};

static enum jdwp_error reference_type(struct command *command) {
    JNIEnv *env = command->env;
    values_write_type(env, command->out, JNI(GetObjectClass, command->subject));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error monitor_info(struct command *command) {
    jvmtiMonitorUsage usage;
    CHECK_JVMTI(GetObjectMonitorUsage, command->subject, &usage);
    jint notify_count = jvm.release >= FIRST_RELEASE_WITH_SEPARATE_WAITERS ? usage.notify_waiter_count : 0;
    values_write_object(command->env, command->out, usage.owner);
    jdwp_write_int(command->out, usage.entry_count);
    jdwp_write_int(command->out, usage.waiter_count + notify_count);
    for (jint i = 0; i < usage.waiter_count; i++)
        values_write_object(command->env, command->out, usage.waiters[i]);
    for (jint i = 0; i < notify_count; i++)
        values_write_object(command->env, command->out, usage.notify_waiters[i]);
    jvmti_free(&usage.waiters);
    jvmti_free(&usage.notify_waiters);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error disable_collection(struct command *command) {
    return objects_disable_collection(command->env, jdwp_read_id(command->in)) ? JDWP_ERROR_NONE
                                                                               : JDWP_ERROR_INVALID_OBJECT;
}

static enum jdwp_error enable_collection(struct command *command) {
    objects_enable_collection(command->env, jdwp_read_id(command->in));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error is_collected(struct command *command) {
    uint64_t id = jdwp_read_id(command->in);
    jdwp_write_byte(command->out, !objects_get(command->env, id));
    return id ? JDWP_ERROR_NONE : JDWP_ERROR_INVALID_OBJECT;
}

static enum jdwp_error string_value(struct command *command) {
    return values_write_string(command->env, command->out, command->subject);
}

static enum jdwp_error group_name_or_parent(struct command *command) {
    jvmtiThreadGroupInfo group = {0};
    CHECK_JVMTI(GetThreadGroupInfo, command->subject, &group);
    if (command->call->command == JDWP_GROUP_NAME)
        jdwp_write_string(command->out, group.name);
    else
        values_write_object(command->env, command->out, group.parent);
    jvmti_free(&group.name);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error group_children(struct command *command) {
    jint thread_count, group_count, shown = 0;
    JVMTI_OWNED jthread *threads = NULL;
    JVMTI_OWNED jthreadGroup *groups = NULL;
    CHECK_JVMTI(GetThreadGroupChildren, command->subject, &thread_count, &threads, &group_count, &groups);
    for (jint i = 0; i < thread_count; i++)
        if (!jvm_is_agent_thread(command->env, threads[i]))
            threads[shown++] = threads[i];
    values_write_objects(command->env, command->out, threads, shown);
    values_write_objects(command->env, command->out, groups, group_count);
    return JDWP_ERROR_NONE;
}

const struct command_entry object_commands[] = {
    {JDWP_OBJECT_REFERENCE_TYPE, SUBJECT_OBJECT, OUTSIDE_GATE, reference_type},
    {JDWP_OBJECT_MONITOR_INFO, SUBJECT_OBJECT, OUTSIDE_GATE, monitor_info},
    {JDWP_OBJECT_INVOKE_METHOD, SUBJECT_OBJECT, OUTSIDE_GATE, invoke_command},
    {JDWP_OBJECT_DISABLE_COLLECTION, SUBJECT_NONE, OUTSIDE_GATE, disable_collection},
    {JDWP_OBJECT_ENABLE_COLLECTION, SUBJECT_NONE, OUTSIDE_GATE, enable_collection},
    {JDWP_OBJECT_IS_COLLECTED, SUBJECT_NONE, OUTSIDE_GATE, is_collected},
    {JDWP_STRING_VALUE, SUBJECT_STRING, OUTSIDE_GATE, string_value},
    {JDWP_GROUP_NAME, SUBJECT_GROUP, OUTSIDE_GATE, group_name_or_parent},
    {JDWP_GROUP_PARENT, SUBJECT_GROUP, OUTSIDE_GATE, group_name_or_parent},
    {JDWP_GROUP_CHILDREN, SUBJECT_GROUP, OUTSIDE_GATE, group_children},
    {0},
};
