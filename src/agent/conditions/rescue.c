#include "agent/conditions/rescue.h"

#include "agent/access.h"
#include "agent/conditions/hazards.h"
#include "agent/suspension.h"
#include "base/cstring.h"

/* Whatever its type. NULL if there is no such field. */
static jobject read_field(JNIEnv *env, jobject object, const char *name) {
    for (jclass type = JNI(GetObjectClass, object); type; type = JNI(GetSuperclass, type)) {
        jint count = 0;
        VM_OWNED jfieldID *fields = NULL;
        TI(GetClassFields, type, &count, &fields);
        for (jint i = 0; i < count; i++) {
            VM_OWNED char *each = NULL;
            VM_OWNED char *signature = NULL;
            jint access = ACCESS_STATIC;
            TI(GetFieldModifiers, type, fields[i], &access);
            if (!(access & ACCESS_STATIC) && !TI(GetFieldName, type, fields[i], &each, &signature, NULL) &&
                *signature == 'L' && string_equals(each, name))
                return JNI(GetObjectField, object, fields[i]);
        }
    }
    return NULL;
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

static void make_throw(JNIEnv *env, jthread thread, struct rescue *rescue) {
    jobject thrown = JNI(AllocObject, vm.throwable_class);
    if (vm_clear_exception(env))
        return;
    jobject blocker = read_field(env, thread, "parkBlocker");
    if (blocker) {
        JNI(DeleteGlobalRef, rescue->blocker);
        rescue->blocker = JNI(NewGlobalRef, blocker);
    }
    /* JVMTI stops a virtual thread only while it is suspended. */
    struct thread_state *state = vm_is_virtual(env, thread) ? suspension_state(env, thread) : NULL;
    if (state)
        suspension_hold(state);
    TI(StopThread, thread, thrown);
    if (state) {
        suspension_restore(state);
        suspension_tidy(env, state);
        TI(InterruptThread, thread); /* Only a platform thread is woken by the stop itself. */
    }
}

void rescue_attempt(JNIEnv *env, jthread thread, struct rescue *rescue, bool is_first) {
    jint state;
    if (TI(GetThreadState, thread, &state))
        return;
    /* An interrupt would close a channel that the thread reads, so only one that waits gets it. */
    if (is_first ? !(state & JVMTI_THREAD_STATE_WAITING) : !may_throw(env, thread, state))
        return;
    rescue->has_interrupted |= !(state & JVMTI_THREAD_STATE_INTERRUPTED);
    if (is_first)
        TI(InterruptThread, thread);
    else
        make_throw(env, thread, rescue);
}

static void cancel_node(JNIEnv *env, jobject lock, jobject node) {
    for (jclass type = JNI(GetObjectClass, lock); type; type = JNI(GetSuperclass, type)) {
        jint count = 0;
        VM_OWNED jmethodID *methods = NULL;
        VM_OWNED char *signature = NULL;
        if (!TI(GetClassSignature, type, &signature, NULL) &&
            string_starts_with(signature, "Ljava/util/concurrent/locks/"))
            TI(GetClassMethods, type, &count, &methods);
        for (jint i = 0; i < count; i++) {
            VM_OWNED char *name = NULL;
            VM_OWNED char *descriptor = NULL;
            if (TI(GetMethodName, methods[i], &name, &descriptor, NULL) || !string_equals(name, "cancelAcquire"))
                continue;
            /* The node comes first, and then only flags. */
            const char *flags = strchr(descriptor, ';');
            if (flags && (string_starts_with(flags, ";Z)") || string_starts_with(flags, ";ZZ)")))
                access_call(env, &(struct java_call){type, methods[i], lock,
                                                     .result_letter = members_result_letter(methods[i]),
                                                     .arguments = (jvalue[3]){{.l = node}}});
            vm_clear_exception(env);
        }
    }
}

/* From JDK 14 on, a thread that throws while it is parked stays in the lock's queue, and holds up those behind it. */
static void leave_queue(JNIEnv *env, jthread thread, jobject lock) {
    for (jobject node = read_field(env, lock, "tail"); node; node = read_field(env, node, "prev")) {
        if (JNI(IsSameObject, read_field(env, node, "waiter"), thread)) {
            cancel_node(env, lock, node);
            return;
        }
    }
}

static void call_static(JNIEnv *env, const char *name, const char *descriptor) {
    vm_clear_exception(env);
    jmethodID method = JNI(GetStaticMethodID, vm.thread_class, name, descriptor);
    if (method)
        access_call(env, &(struct java_call){vm.thread_class, method, .result_letter = descriptor[2]});
    vm_clear_exception(env);
}

void rescue_clean_up(JNIEnv *env, jthread thread, struct rescue *rescue) {
    /* If the call ended by itself just then, this is where the thread throws. */
    call_static(env, "currentThread", "()Ljava/lang/Thread;");
    if (rescue->has_interrupted)
        call_static(env, "interrupted", "()Z");
    if (!rescue->blocker)
        return;
    leave_queue(env, thread, rescue->blocker);
    struct field field;
    if (members_resolve_field(env, vm.thread_class, "parkBlocker", "Ljava/lang/Object;", &field))
        JNI(SetObjectField, thread, field.id, NULL);
    JNI(DeleteGlobalRef, rescue->blocker);
}
