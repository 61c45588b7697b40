/*
 * What JVMTI and JNI gained after JDK 11, by its place in the specifications' tables. Ask the VM for its version or
 * capabilities first. Each function has the rules of the one that it calls.
 */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

#define EVENT_VIRTUAL_THREAD_START ((jvmtiEvent)87)
#define EVENT_VIRTUAL_THREAD_END ((jvmtiEvent)88)

enum {
    EVENT_SLOTS = EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL + 1,
    CAPABILITY_VIRTUAL_THREADS = 44,
    FIRST_RELEASE_THAT_CLEARS_FRAME_POPS = 25,
    FIRST_RELEASE_THAT_STEPS_IN_THAWED_FRAMES = 27,
    FUNCTION_CLEAR_ALL_FRAME_POPS = 67,
    FUNCTION_SUSPEND_ALL_VIRTUAL_THREADS = 118,
    FUNCTION_RESUME_ALL_VIRTUAL_THREADS = 119,
    ERROR_UNSUPPORTED_OPERATION = 73,
    /* JEP 401, which gives the bit of ACC_SUPER this meaning. */
    FIRST_RELEASE_WITH_VALUE_OBJECTS = 28,
    MODIFIER_IDENTITY = 0x20,
    JNI_FUNCTION_HAS_IDENTITY = 236,
};

union event_callbacks {
    jvmtiEventCallbacks named;
    jvmtiEventThreadStart slots[EVENT_SLOTS];
};

static inline void capabilities_add_virtual_threads(jvmtiCapabilities *capabilities) {
    ((unsigned char *)capabilities)[CAPABILITY_VIRTUAL_THREADS / 8] |= 1 << CAPABILITY_VIRTUAL_THREADS % 8;
}

static inline bool capabilities_have_virtual_threads(const jvmtiCapabilities *capabilities) {
    return ((const unsigned char *)capabilities)[CAPABILITY_VIRTUAL_THREADS / 8] >> CAPABILITY_VIRTUAL_THREADS % 8 & 1;
}

static inline jvmtiError clear_all_frame_pops(jvmtiEnv *jvmti, jthread thread) {
    typedef jvmtiError(JNICALL * entry)(jvmtiEnv *, jthread);
    return ((const entry *)*jvmti)[FUNCTION_CLEAR_ALL_FRAME_POPS - 1](jvmti, thread);
}

/* Calls SuspendAllVirtualThreads or ResumeAllVirtualThreads. */
static inline jvmtiError for_all_virtual_threads(jvmtiEnv *jvmti, int function, jint except_count,
                                                 const jthread *except) {
    typedef jvmtiError(JNICALL * entry)(jvmtiEnv *, jint, const jthread *);
    return ((const entry *)*jvmti)[function - 1](jvmti, except_count, except);
}

static inline bool jni_has_identity(JNIEnv *env, jobject object) {
    typedef jboolean(JNICALL * entry)(JNIEnv *, jobject);
    return ((const entry *)*env)[JNI_FUNCTION_HAS_IDENTITY](env, object);
}
