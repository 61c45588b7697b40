/* The least that a debugging agent can cost: the events that a connection keeps on, with nothing behind them.
 * Any option adds the FramePop capability, with which HotSpot counts the frames of each virtual thread that yields. */
#include "agent/jvm/newer_jvmti.h"
#include "base/macros.h"

static void JNICALL ignore(jvmtiEnv *jvmti UNUSED, JNIEnv *env UNUSED, jthread thread UNUSED) {
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved UNUSED) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_THREAD_START, JVMTI_EVENT_BREAKPOINT};
    jvmtiEnv *jvmti;
    jvmtiCapabilities wanted = {.can_generate_breakpoint_events = 1,
                                .can_generate_frame_pop_events = options && *options};
    capabilities_add_virtual_threads(&wanted);
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) || (*jvmti)->AddCapabilities(jvmti, &wanted))
        return JNI_ERR;
    union event_callbacks callbacks = {.slots = {NULL}};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        callbacks.slots[events[i] - JVMTI_MIN_EVENT_TYPE_VAL] = ignore;
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
    }
    return (*jvmti)->SetEventCallbacks(jvmti, &callbacks.named, sizeof callbacks) ? JNI_ERR : JNI_OK;
}
