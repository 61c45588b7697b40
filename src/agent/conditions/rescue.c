#include "agent/conditions/rescue.h"

#include "agent/conditions/deadlock.h"
#include "agent/conditions/hazards.h"
#include "agent/gate/gate.h"
#include "agent/jvm/typed_calls.h"
#include "agent/state/suspension.h"
#include "base/cstring.h"
#include "classfile/descriptor.h"

enum {
    MOST_PARAMETERS = 3
};

static jobject read_either(JNIEnv *env, jobject object, const char *name, const char *older_name) {
    jobject value = members_read_object(env, object, name);
    return value ? value : members_read_object(env, object, older_name);
}

static jobject last_node(JNIEnv *env, jobject lock) {
    return read_either(env, lock, "tail", "wtail");
}

/* Only while it is parked does a thread tell where it waits, and once interrupted it may spin. */
static void note_place_in_queue(JNIEnv *env, jthread thread, struct rescue *rescue) {
    jobject lock = members_read_object(env, thread, "parkBlocker"), node = lock ? last_node(env, lock) : NULL;
    while (node && !JNI(IsSameObject, read_either(env, node, "waiter", "thread"), thread))
        node = members_read_object(env, node, "prev");
    if (!node)
        return;
    JNI(DeleteGlobalRef, rescue->lock);
    JNI(DeleteGlobalRef, rescue->node);
    rescue->lock = JNI(NewGlobalRef, lock);
    rescue->node = JNI(NewGlobalRef, node);
}

/* A class whose loading or initialization throws is of no more use, and an interrupt closes a channel that is in use.
 */
static bool may_throw(JNIEnv *env, jthread thread, int height) {
    return !members_read_object(env, thread, "blocker") && !members_read_object(env, thread, "nioBlocker") &&
           hazards_spare_classes(env, thread, height);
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

bool rescue_attempt(JNIEnv *env, jthread thread, struct rescue *rescue) {
    GATE_ASSERT_LOCKED();
    jint state;
    if (!deadlock_is_proved(env, thread) || !may_throw(env, thread, rescue->height) ||
        JVMTI(GetThreadState, thread, &state))
        return false;
    note_place_in_queue(env, thread, rescue);
    rescue->has_thrown = true;
    rescue->has_interrupted |= !(state & JVMTI_THREAD_STATE_INTERRUPTED);
    make_throw(env, thread);
    return true;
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
    for (jobject node = last_node(env, lock), before; node && (before = members_read_object(env, node, "prev"));
         node = before) {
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
