#include "agent/state/continuations.h"

#include "agent/gate/gate.h"
#include "agent/state/threads.h"
#include "base/cstring.h"

static struct code_bounds interpreter;
static uintptr_t return_barrier;

static void JNICALL on_code(jvmtiEnv *jvmti UNUSED, const char *name, const void *start, jint length) {
    if (string_equals(name, "Interpreter"))
        interpreter = (struct code_bounds){(uintptr_t)start, (uintptr_t)start + length};
    /* The second name is that of JDK 25. From 26 on it ends in _stub, with the stub's group before or after it. */
    if (string_equals(name, "Cont thaw return barrier") || string_equals(name, "cont_returnBarrier") ||
        strstr(name, "cont_returnBarrier_stub"))
        return_barrier = (uintptr_t)start;
}

static bool find_code(void) {
    jvmtiEnv *jvmti = return_barrier ? NULL : jvm_new_environment((jvmtiCapabilities){0});
    if (jvmti) {
        jvmtiEventCallbacks callbacks = {.DynamicCodeGenerated = on_code};
        TOLERATE(
            JVMTI_IN(jvmti, SetEventCallbacks, &callbacks, sizeof callbacks) ||
                JVMTI_IN(jvmti, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, NULL) ||
                JVMTI_IN(jvmti, GenerateEvents, JVMTI_EVENT_DYNAMIC_CODE_GENERATED),
            "popping is refused without the addresses");
        jvm_dispose_environment(jvmti);
    }
    return return_barrier && interpreter.end;
}

static jfieldID field_of(JNIEnv *env, jobject object, const char *name, const char *descriptor) {
    jclass class = JNI(GetObjectClass, object);
    jfieldID field = JNI(GetFieldID, class, name, descriptor);
    jvm_clear_exception(env);
    return field;
}

/* NULL for a virtual thread that is bound to a platform thread. It is looked up through an instance because finding
 * VirtualThread by name would start its scheduler. */
static jfieldID continuation_field(JNIEnv *env, jthread virtual_thread) {
    static jclass known_class;
    static jfieldID field;
    if (!known_class || !JNI(IsInstanceOf, virtual_thread, known_class)) {
        JNI(DeleteGlobalRef, known_class);
        jclass class = JNI(GetObjectClass, virtual_thread);
        known_class = JNI(NewGlobalRef, class);
        field = field_of(env, virtual_thread, "cont", "Ljdk/internal/vm/Continuation;");
    }
    return field;
}

bool continuations_is_missing(JNIEnv *env, jthread thread) {
    jfieldID field = jvm_is_virtual(env, thread) ? continuation_field(env, thread) : NULL;
    if (!field)
        return false;
    jobject continuation = JNI(GetObjectField, thread, field);
    JNI(DeleteLocalRef, continuation);
    return !continuation;
}

/* Fields that are not as expected count as a yes. */
static bool has_frames_in_heap(JNIEnv *env, jthread thread) {
    jfieldID continuation = continuation_field(env, thread);
    jobject holder = continuation ? JNI(GetObjectField, thread, continuation) : NULL;
    for (const char *link = "tail"; holder; link = "parent") {
        jfieldID next = field_of(env, holder, link, "Ljdk/internal/vm/StackChunk;");
        if (!next)
            return true;
        if (!(holder = JNI(GetObjectField, holder, next)))
            break;
        jfieldID top = field_of(env, holder, "sp", "I"), bottom = field_of(env, holder, "bottom", "I");
        if (!top || !bottom || JNI(GetIntField, holder, top) != JNI(GetIntField, holder, bottom))
            return true;
    }
    return false;
}

bool continuations_allow_popping(JNIEnv *env, jthread thread, size_t count) {
    GATE_ASSERT_LOCKED();
    if (!jvm_is_virtual(env, thread) || !has_frames_in_heap(env, thread))
        return true;
    const struct thread_state *state = threads_find(env, thread);
    uintptr_t address = state && state->parking && find_code()
                            ? frame_reader_return_address(state->parking->env, interpreter, count)
                            : 0;
    return address && address != return_barrier;
}
