#include "agent/conditions/rescue.h"

#include "agent/conditions/hazards.h"
#include "agent/gate/gate.h"
#include "agent/jvm/typed_calls.h"
#include "agent/state/suspension.h"
#include "base/cstring.h"
#include "classfile/descriptor.h"

enum {
    MOST_PARAMETERS = 3
};

/* Whatever its type. NULL if there is no such field. */
static jobject read_field(JNIEnv *env, jobject object, const char *name) {
    for (jclass type = JNI(GetObjectClass, object); type; type = JNI(GetSuperclass, type)) {
        jint count = 0;
        JVMTI_OWNED jfieldID *fields = NULL;
        TOLERATE(JVMTI(GetClassFields, type, &count, &fields), "an unprepared class has none");
        for (jint i = 0; i < count; i++) {
            JVMTI_OWNED char *each = NULL;
            JVMTI_OWNED char *signature = NULL;
            jint access = ACC_STATIC;
            TOLERATE(JVMTI(GetFieldModifiers, type, fields[i], &access), "the VM has just listed it");
            if (!(access & ACC_STATIC) && !JVMTI(GetFieldName, type, fields[i], &each, &signature, NULL) &&
                *signature == 'L' && string_equals(each, name))
                return JNI(GetObjectField, object, fields[i]);
        }
    }
    return NULL;
}

static jobject read_either(JNIEnv *env, jobject object, const char *name, const char *older_name) {
    jobject value = read_field(env, object, name);
    return value ? value : read_field(env, object, older_name);
}

static jobject last_node(JNIEnv *env, jobject lock) {
    return read_either(env, lock, "tail", "wtail");
}

/* Only while it is parked does a thread tell where it waits, and once interrupted it may spin. */
static void note_place_in_queue(JNIEnv *env, jthread thread, struct rescue *rescue) {
    jobject lock = read_field(env, thread, "parkBlocker"), node = lock ? last_node(env, lock) : NULL;
    while (node && !JNI(IsSameObject, read_either(env, node, "waiter", "thread"), thread))
        node = read_field(env, node, "prev");
    if (!node)
        return;
    JNI(DeleteGlobalRef, rescue->lock);
    JNI(DeleteGlobalRef, rescue->node);
    rescue->lock = JNI(NewGlobalRef, lock);
    rescue->node = JNI(NewGlobalRef, node);
}

static bool may_throw(JNIEnv *env, jthread thread, jint state) {
    enum expr_hazard hazard;
    if (state & (JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER | JVMTI_THREAD_STATE_IN_NATIVE))
        return false;
    /* A class whose loading or initialization throws is of no more use. */
    struct error *error = hazards_of_stack(env, thread, &hazard);
    bool is_safe = !error && hazard < EXPR_INITIALIZING_CLASS;
    error_free(error); /* The next attempt looks again. */
    return is_safe;
}

static void make_throw(JNIEnv *env, jthread thread) {
    jobject thrown = JNI(AllocObject, jvm.throwable_class);
    if (jvm_clear_exception(env))
        return;
    /* JVMTI stops a virtual thread only while it is suspended. */
    struct thread_state *state = jvm_is_virtual(env, thread) ? suspension_state(env, thread) : NULL;
    if (state)
        suspension_hold(state);
    TOLERATE(JVMTI(StopThread, thread, thrown), "the next attempt tries again");
    if (state) {
        suspension_restore(state);
        suspension_drop_if_unused(env, state);
        TOLERATE(JVMTI(InterruptThread, thread),
                 "the next attempt tries again"); /* Only a platform thread is woken by the stop itself. */
    }
}

void rescue_attempt(JNIEnv *env, jthread thread, struct rescue *rescue, bool is_first) {
    GATE_ASSERT_LOCKED();
    jint state;
    if (JVMTI(GetThreadState, thread, &state))
        return;
    /* An interrupt would close a channel that the thread reads, so only one that waits gets it. */
    if (is_first ? !(state & JVMTI_THREAD_STATE_WAITING) : !may_throw(env, thread, state))
        return;
    note_place_in_queue(env, thread, rescue);
    rescue->has_interrupted |= !(state & JVMTI_THREAD_STATE_INTERRUPTED);
    if (is_first)
        TOLERATE(JVMTI(InterruptThread, thread), "the next attempt tries again");
    else
        make_throw(env, thread);
}

static void cancel_node(JNIEnv *env, jobject lock, jobject node) {
    for (jclass type = JNI(GetObjectClass, lock); type; type = JNI(GetSuperclass, type)) {
        jint count = 0;
        JVMTI_OWNED jmethodID *methods = NULL;
        JVMTI_OWNED char *signature = NULL;
        if (!JVMTI(GetClassSignature, type, &signature, NULL) &&
            string_starts_with(signature, "Ljava/util/concurrent/locks/"))
            TOLERATE(JVMTI(GetClassMethods, type, &count, &methods), "an unprepared class has none");
        for (jint i = 0; i < count; i++) {
            JVMTI_OWNED char *name = NULL;
            JVMTI_OWNED char *descriptor = NULL;
            if (JVMTI(GetMethodName, methods[i], &name, &descriptor, NULL) ||
                !(string_equals(name, "cancelAcquire") || string_equals(name, "cancelWaiter")))
                continue;
            /* In every release they take the node, once or twice, and flags. */
            jvalue arguments[MOST_PARAMETERS] = {0};
            const char *next = descriptor + 1;
            for (size_t k = 0; k < MOST_PARAMETERS && (*next == 'L' || *next == 'Z'); next += descriptor_length(next))
                arguments[k++].l = *next == 'L' ? node : NULL;
            if (*next == ')')
                typed_call(
                    env, &(struct java_call){type, methods[i], lock, .result_letter = next[1], .arguments = arguments});
            jvm_clear_exception(env);
        }
    }
}

/* A thread that throws while it is parked may stay in the lock's queue, and would hold up those behind it. */
static void leave_queue(JNIEnv *env, jobject lock, jobject own) {
    /* The first node stands for the thread that has the lock. */
    for (jobject node = last_node(env, lock), before; node && (before = read_field(env, node, "prev")); node = before) {
        if (JNI(IsSameObject, node, own)) {
            cancel_node(env, lock, node);
            return;
        }
    }
}

static void call_static(JNIEnv *env, const char *name, const char *descriptor) {
    jvm_clear_exception(env);
    jmethodID method = JNI(GetStaticMethodID, jvm.thread_class, name, descriptor);
    if (method)
        typed_call(env, &(struct java_call){jvm.thread_class, method, .result_letter = descriptor[2]});
    jvm_clear_exception(env);
}

void rescue_clean_up(JNIEnv *env, jthread thread, struct rescue *rescue) {
    GATE_ASSERT_OUTSIDE();
    /* If the call ended by itself just then, this is where the thread throws. */
    call_static(env, "currentThread", "()Ljava/lang/Thread;");
    if (rescue->has_interrupted)
        call_static(env, "interrupted", "()Z");
    if (!rescue->node)
        return;
    leave_queue(env, rescue->lock, rescue->node);
    struct field field;
    if (members_resolve_field(env, jvm.thread_class, "parkBlocker", "Ljava/lang/Object;", &field))
        JNI(SetObjectField, thread, field.id, NULL);
    JNI(DeleteGlobalRef, rescue->lock);
    JNI(DeleteGlobalRef, rescue->node);
}
