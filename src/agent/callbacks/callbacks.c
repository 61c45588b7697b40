#include "agent/callbacks/callbacks.h"

#include "agent/callbacks/location_callbacks.h"
#include "agent/delivery/report.h"
#include "agent/events/filters.h"
#include "agent/events/prepare_index.h"
#include "agent/fast/plans.h"
#include "agent/gate/gate.h"
#include "agent/life_cycle.h"
#include "agent/state/parking.h"
#include "agent/state/suspension.h"
#include "agent/stepping/steps.h"

static void JNICALL on_frame_pop(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                 jboolean by_exception) {
    struct event event = {.env = env, .thread = thread, .method = method, .ends_frame = true};
    if (!event_begin(&event, false))
        return;
    struct step *step = steps_of_event(&event);
    if (step)
        steps_on_frame_end(step, method, by_exception);
    gate_leave();
}

static void JNICALL on_exception(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method, jlocation index,
                                 jobject exception, jmethodID catch_method, jlocation catch_index) {
    struct event event = {
        env, thread, method, index, .object = exception, .catch_method = catch_method, .catch_index = catch_index};
    if (life_cycle_start_at_exception(&event) || !event_begin(&event, false))
        return;

    event_match_kind(&event, JDWP_EVENT_EXCEPTION);
    event_finish(&event);
}

static void JNICALL on_exception_catch(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                       jlocation index UNUSED, jobject exception UNUSED) {
    struct event event = {.env = env, .thread = thread, .method = method};
    if (!event_begin(&event, false))
        return;
    struct step *step = steps_of_event(&event);
    if (step)
        steps_on_catch(step);
    gate_leave();
}

static void report_monitor(JNIEnv *env, jthread thread, enum jdwp_event_kind kind, jobject monitor, jvalue value) {
    struct event event = {.env = env, .thread = thread, .object = monitor, .value = value};
    if (!event_begin(&event, false))
        return;
    TOLERATE(JVMTI(GetFrameLocation, NULL, 0, &event.method, &event.index), "a thread may have no frame");
    /* A wait always lies in Object, so its class filters are about the monitor. */
    if (kind == JDWP_EVENT_MONITOR_WAIT || kind == JDWP_EVENT_MONITOR_WAITED)
        event.filtered_type = JNI(GetObjectClass, monitor);
    event_match_kind(&event, kind);
    event_finish(&event);
}

static void JNICALL on_contended_enter(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jobject monitor) {
    report_monitor(env, thread, JDWP_EVENT_MONITOR_CONTENDED_ENTER, monitor, (jvalue){0});
}

static void JNICALL on_contended_entered(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jobject monitor) {
    report_monitor(env, thread, JDWP_EVENT_MONITOR_CONTENDED_ENTERED, monitor, (jvalue){0});
}

static void JNICALL on_wait(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jobject monitor, jlong timeout) {
    report_monitor(env, thread, JDWP_EVENT_MONITOR_WAIT, monitor, (jvalue){.j = timeout});
}

static void JNICALL on_waited(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jobject monitor,
                              jboolean timed_out) {
    report_monitor(env, thread, JDWP_EVENT_MONITOR_WAITED, monitor, (jvalue){.z = timed_out});
}

static void report_start(JNIEnv *env, jthread thread, bool is_virtual) {
    if (!gate_enter(env))
        return;
    if (is_virtual)
        threads_list_virtual(thread);
    bool is_ours = !is_virtual && jvm_is_agent_thread(env, thread);
    bool concerns_suspension = suspension_concerns_start(env, thread);
    bool is_wanted = concerns_suspension || requests_of_kind(JDWP_EVENT_THREAD_START)->count;
    gate_leave();
    if (is_ours || !is_wanted)
        return;
    if (concerns_suspension && gate_lock(env)) {
        suspension_thread_started(env, thread);
        gate_unlock(env);
    }
    struct event event = {.env = env, .thread = thread};
    if (!event_begin(&event, false))
        return;
    event_match_kind(&event, JDWP_EVENT_THREAD_START);
    event_finish(&event);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    report_start(env, thread, false);
}

static void JNICALL on_virtual_thread_start(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    report_start(env, thread, true);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    struct event event = {.env = env, .thread = thread};
    if (!event_begin(&event, false))
        return;
    event_match_kind(&event, JDWP_EVENT_THREAD_DEATH);
    event_finish(&event);
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jclass type) {
    if (gate_is_inside()) {
        classes_of(env, type);
        return;
    }
    struct event event = {.env = env, .thread = gate_is_exempt() ? NULL : thread};
    if (!parking_enter(env, event.thread, NULL, false))
        return;
    event.class = classes_of(env, type);
    if (plans_concern_class(env, event.class)) {
        gate_leave();
        if (!parking_lock(env, event.thread))
            return;
        plans_add_class(env, event.class);
        gate_unlock(env);
        if (!parking_enter(env, event.thread, NULL, false))
            return;
    }
    if (event.class)
        prepare_index_match(&event);
    event_finish(&event);
}

void callbacks_add(union event_callbacks *callbacks) {
    location_callbacks_add(&callbacks->named);
    callbacks->named.FramePop = on_frame_pop;
    callbacks->named.Exception = on_exception;
    callbacks->named.ExceptionCatch = on_exception_catch;
    callbacks->named.MonitorContendedEnter = on_contended_enter;
    callbacks->named.MonitorContendedEntered = on_contended_entered;
    callbacks->named.MonitorWait = on_wait;
    callbacks->named.MonitorWaited = on_waited;
    callbacks->named.ThreadStart = on_thread_start;
    callbacks->named.ThreadEnd = on_thread_end;
    callbacks->named.ClassPrepare = on_class_prepare;
    callbacks->slots[EVENT_VIRTUAL_THREAD_START - JVMTI_MIN_EVENT_TYPE_VAL] = on_virtual_thread_start;
    callbacks->slots[EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL] = on_thread_end;
}
