/* The ThreadReference command set, but for what concerns frames. */
#include "agent/commands/command.h"

#include "agent/state/continuations.h"
#include "agent/state/suspension.h"

enum {
    SUSPEND_STATUS_SUSPENDED = 1,
    FIRST_RELEASE_WITH_OWN_MONITOR_REFERENCES = 25,
};

static enum jdwp_error name_or_group(struct command *command) {
    jvmtiThreadInfo thread = {0};
    CHECK_JVMTI(GetThreadInfo, command->subject, &thread);
    if (command->call->command == JDWP_THREAD_NAME)
        jdwp_write_string(command->out, thread.name);
    else
        values_write_object(command->env, command->out, thread.thread_group);
    jvmti_free(&thread.name);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error suspend(struct command *command) {
    suspension_suspend(command->env, command->subject);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error resume(struct command *command) {
    suspension_resume(command->env, command->subject);
    return JDWP_ERROR_NONE;
}

/* A virtual thread whose stack has ended counts as running until its carrier, which may be suspended, records that. */
static bool has_just_ended(struct command *command, jint bits) {
    jmethodID method;
    jlocation index;
    return bits & JVMTI_THREAD_STATE_RUNNABLE && jvm_is_virtual(command->env, command->subject) &&
           suspension_count(command->env, command->subject) &&
           JVMTI(GetFrameLocation, command->subject, 0, &method, &index) == JVMTI_ERROR_THREAD_NOT_ALIVE;
}

static enum jdwp_error status(struct command *command) {
    jint bits = 0;
    if (!continuations_is_missing(command->env, command->subject))
        CHECK_JVMTI(GetThreadState, command->subject, &bits);
    const struct thread_state *state = threads_find(command->env, command->subject);
    bool is_parked = state && state->parking;
    if (!is_parked && has_just_ended(command, bits))
        bits = JVMTI_THREAD_STATE_TERMINATED;
    bool is_suspended =
        is_parked || (bits & JVMTI_THREAD_STATE_ALIVE &&
                      (bits & JVMTI_THREAD_STATE_SUSPENDED || suspension_count(command->env, command->subject)));
    jdwp_write_int(command->out, is_parked ? JDWP_STATUS_RUNNING : values_thread_status(bits));
    jdwp_write_int(command->out, is_suspended ? SUSPEND_STATUS_SUSPENDED : 0);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error check_suspended(struct command *command) {
    return suspension_count(command->env, command->subject) ? JDWP_ERROR_NONE : JDWP_ERROR_THREAD_NOT_SUSPENDED;
}

/* For a virtual thread, JDK 21 makes the references in that thread's frame, and -Xcheck:jni ends the VM if we use them.
 * JVMTI takes them unchecked, and hands back our own. */
static jobject to_own_reference(struct command *command, jobject foreign) {
    if (jvm.release >= FIRST_RELEASE_WITH_OWN_MONITOR_REFERENCES || !jvm_is_virtual(command->env, command->subject))
        return foreign;
    jvmtiEnv *tags = jvm_new_environment((jvmtiCapabilities){.can_tag_objects = 1});
    if (!tags)
        return foreign;
    const jlong tag = 1;
    jint count = 0;
    JVMTI_OWNED jobject *own = NULL;
    TOLERATE(JVMTI_IN(tags, SetTag, foreign, tag), "the foreign reference is used then");
    TOLERATE(JVMTI_IN(tags, GetObjectsWithTags, 1, &tag, &count, &own, NULL), "the foreign reference is used then");
    jvm_dispose_environment(tags);
    return count ? own[0] : foreign;
}

static enum jdwp_error owned_monitors(struct command *command) {
    jint count;
    JVMTI_OWNED jobject *monitors = NULL;
    CHECK(check_suspended(command));
    CHECK_JVMTI(GetOwnedMonitorInfo, command->subject, &count, &monitors);
    for (jint i = 0; i < count; i++)
        monitors[i] = to_own_reference(command, monitors[i]);
    values_write_tagged_objects(command->env, command->out, monitors, count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error owned_monitors_with_depth(struct command *command) {
    jint count;
    JVMTI_OWNED jvmtiMonitorStackDepthInfo *monitors = NULL;
    CHECK(check_suspended(command));
    CHECK_JVMTI(GetOwnedMonitorStackDepthInfo, command->subject, &count, &monitors);
    jdwp_write_int(command->out, count);
    for (jint i = 0; i < count; i++) {
        values_write_tagged_object(command->env, command->out, to_own_reference(command, monitors[i].monitor));
        jdwp_write_int(command->out, monitors[i].stack_depth);
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error contended_monitor(struct command *command) {
    jobject monitor;
    CHECK(check_suspended(command));
    CHECK_JVMTI(GetCurrentContendedMonitor, command->subject, &monitor);
    values_write_tagged_object(command->env, command->out, monitor);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error stop(struct command *command) {
    JNIEnv *env = command->env;
    jobject exception;
    CHECK(command_read(command, SUBJECT_OBJECT, &exception));
    if (!JNI(IsInstanceOf, exception, jvm.throwable_class))
        return JDWP_ERROR_INVALID_OBJECT;
    const struct thread_state *state = threads_find(env, command->subject);
    if (!state || !state->parking)
        return jvm_to_jdwp_error(JVMTI(StopThread, command->subject, exception));
    /* Thrown now, it would end the next invocation and not the thread's own code. */
    if (state->parking->stop)
        JNI(DeleteGlobalRef, state->parking->stop);
    state->parking->stop = JNI(NewGlobalRef, exception);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error interrupt(struct command *command) {
    return jvm_to_jdwp_error(JVMTI(InterruptThread, command->subject));
}

static enum jdwp_error suspend_count(struct command *command) {
    bool is_unbuilt = continuations_is_missing(command->env, command->subject);
    jdwp_write_int(command->out, is_unbuilt ? 0 : suspension_count(command->env, command->subject));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error is_virtual(struct command *command) {
    jdwp_write_byte(command->out, jvm_is_virtual(command->env, command->subject));
    return jvm.has_virtual_threads ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

const struct command_entry thread_commands[] = {
    {JDWP_THREAD_NAME, SUBJECT_THREAD_OBJECT, OUTSIDE_GATE, name_or_group},
    {JDWP_THREAD_SUSPEND, SUBJECT_THREAD, GATE_LOCKED, suspend},
    {JDWP_THREAD_RESUME, SUBJECT_THREAD, GATE_LOCKED, resume},
    {JDWP_THREAD_STATUS, SUBJECT_THREAD_OBJECT, GATE_LOCKED, status},
    {JDWP_THREAD_THREAD_GROUP, SUBJECT_THREAD_OBJECT, OUTSIDE_GATE, name_or_group},
    {JDWP_THREAD_OWNED_MONITORS, SUBJECT_THREAD, GATE_LOCKED, owned_monitors},
    {JDWP_THREAD_CURRENT_CONTENDED_MONITOR, SUBJECT_THREAD, GATE_LOCKED, contended_monitor},
    {JDWP_THREAD_STOP, SUBJECT_THREAD, GATE_LOCKED, stop},
    {JDWP_THREAD_INTERRUPT, SUBJECT_THREAD, OUTSIDE_GATE, interrupt},
    {JDWP_THREAD_SUSPEND_COUNT, SUBJECT_THREAD_OBJECT, GATE_LOCKED, suspend_count},
    {JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO, SUBJECT_THREAD, GATE_LOCKED, owned_monitors_with_depth},
    {JDWP_THREAD_IS_VIRTUAL, SUBJECT_THREAD_OBJECT, OUTSIDE_GATE, is_virtual},
    {0},
};
