/*
 * An application thread's side of the state machine in suspension.h: getting into the gate only while it may run,
 * delivering its events, and waiting while it may not run. Each function is for the thread that it names.
 */
#pragma once

#include "agent/state/threads.h"

/* gate_enter() for a callback at `method`, which may be NULL. It waits until the thread's count is 0, and fails for an
 * event that must be dropped. */
bool parking_enter(JNIEnv *env, jthread thread, jmethodID method, bool is_single_step) MUST_USE;
/* The same for gate_lock(). A NULL thread is one of the agent's. */
bool parking_lock(JNIEnv *env, jthread thread) MUST_USE;

/* An event on its way out. */
struct delivery {
    enum jdwp_suspend_policy policy;
    struct top_frame frame; /* For commands to read while the thread is parked; may be empty. */
    void (*send)(void *context, enum jdwp_suspend_policy policy); /* Runs with the gate locked, after the suspending. */
    void *context;
};

/* With the gate locked, which it unlocks. Suspends as the policy says, sends, and returns once the thread is resumed,
 * after any invocations. A NULL thread is one of the agent's, which never waits. */
void parking_deliver(JNIEnv *env, jthread thread, const struct delivery *delivery);

/* With the gate locked: VirtualMachine.HoldEvents and its release. */
void parking_hold_events(bool are_held);
bool parking_are_events_held(void);
/* With the gate locked, which it gives up while events are held. Fails, outside the gate, as parking_lock() does. */
bool parking_await_release(JNIEnv *env, jthread thread) MUST_USE;
