#include "agent/state/parking.h"

#include "agent/gate/futex.h"
#include "agent/gate/gate.h"
#include "agent/state/invocation.h"
#include "agent/state/suspension.h"
#include "agent/tables/classes.h"

static atomic_uint are_events_held;

/* Returns whether the thread has stopped again, as it does unless the debugger or the VM is gone. */
static bool invoke(JNIEnv *env, jthread thread, struct parking *parking) {
    struct invocation *invocation = parking->invocation;
    parking->invocation = NULL;
    invocation_run(env, invocation);
    bool is_locked = parking_lock(env, thread);
    bool is_awaited = is_locked && invocation_is_awaited(invocation);
    if (is_locked)
        suspension_end_invocation(env, thread);
    if (is_awaited) {
        suspension_stop_at_event(env, thread, !invocation_is_single_threaded(invocation), parking);
        invocation_reply(env, invocation);
    }
    invocation_free(env, invocation);
    if (is_locked)
        gate_unlock(env);
    return is_awaited;
}

static void sleep_until_resumed(JNIEnv *env, jthread thread, struct parking *parking) {
    do {
        while (sem_wait(&parking->wake)) {
        }
        sem_destroy(&parking->wake);
    } while (parking->invocation && invoke(env, thread, parking));
    if (parking->stop && gate_enter(env)) {
        jvm_warn_if_failed(JVMTI(StopThread, thread, parking->stop), "a thread was not stopped as the debugger asked");
        JNI(DeleteGlobalRef, parking->stop);
        gate_leave();
    }
}

static void unlock_and_sleep(JNIEnv *env, jthread thread, struct parking *parking) {
    gate_unlock(env);
    sleep_until_resumed(env, thread, parking);
}

/* JVMTI does not stop every thread at once: not one that is just starting, nor a virtual one in a critical section. */
bool parking_lock(JNIEnv *env, jthread thread) {
    while (gate_lock(env)) {
        if (!thread || !suspension_is_any() || !suspension_count(env, thread))
            return true;
        struct parking parking = {0};
        suspension_park(env, thread, &parking);
        unlock_and_sleep(env, thread, &parking);
    }
    return false;
}

static bool has_arrived(JNIEnv *env, const struct thread_state *state, jmethodID method, bool is_single_step) {
    if (state->brief_run == BRIEF_RUN_POPPING_FRAME)
        return is_single_step && jvm_frame_count(NULL) <= state->brief_run_frame_count;
    return method && !classes_is_system_method(env, method);
}

bool parking_enter(JNIEnv *env, jthread thread, jmethodID method, bool is_single_step) {
    while (gate_enter(env)) {
        if (LIKELY(!suspension_is_any()) || !thread || !suspension_count(env, thread))
            return true;
        struct thread_state *state = threads_find(env, thread);
        enum brief_run brief_run = state ? state->brief_run : BRIEF_RUN_NONE;
        if (brief_run && has_arrived(env, state, method, is_single_step)) {
            struct parking parking = {0};
            suspension_park_after_brief_run(env, state, &parking);
            gate_leave();
            sleep_until_resumed(env, thread, &parking);
            if (brief_run == BRIEF_RUN_POPPING_FRAME)
                return false;
            continue;
        }
        gate_leave();
        /* Life-cycle events have no method. They are never dropped, so they wait. */
        if ((brief_run && method) || !parking_lock(env, thread))
            return false;
        gate_unlock(env);
    }
    return false;
}

void parking_deliver(JNIEnv *env, jthread thread, const struct delivery *delivery) {
    GATE_ASSERT_LOCKED();
    struct parking parking = {.frame = delivery->frame};
    bool parks = delivery->policy && thread;
    if (parks)
        suspension_stop_at_event(env, thread, delivery->policy == JDWP_SUSPEND_ALL, &parking);
    else if (delivery->policy)
        suspension_suspend_all(env);
    delivery->send(delivery->context, delivery->policy);
    if (parks)
        unlock_and_sleep(env, thread, &parking);
    else
        gate_unlock(env);
}

void parking_hold_events(bool are_held) {
    GATE_ASSERT_LOCKED();
    futex_set(&are_events_held, are_held);
}

bool parking_are_events_held(void) {
    return are_events_held;
}

bool parking_await_release(JNIEnv *env, jthread thread) {
    GATE_ASSERT_LOCKED();
    while (are_events_held && thread) {
        gate_unlock(env);
        futex_wait_while(&are_events_held, true);
        if (!parking_lock(env, thread))
            return false;
    }
    return true;
}
