/* An application thread's side of suspension: getting into the gate only while it may run, and waiting when it may not.
 */
#pragma once

#include "agent/jvm/frame_reader.h"
#include "agent/state/threads.h"

#include <semaphore.h>

/* Lies on the parked thread's stack. Others use it only with the gate locked, through the thread's state. */
struct parking {
    sem_t wake;
    JNIEnv *env;
    bool is_at_event;              /* So that it may invoke methods. */
    struct top_frame frame;        /* Readable if the event came from a breakpoint. */
    struct invocation *invocation; /* To run on waking. */
    jobject stop;                  /* To throw on leaving; a global reference. */
};

/* gate_enter() for a callback at `method`, which may be NULL. It waits until the thread's count is 0, and fails for an
 * event that must be dropped. */
bool parking_enter(JNIEnv *env, jthread thread, jmethodID method, bool is_single_step) MUST_USE;
/* The same for gate_lock(). A NULL thread is one of the agent's. */
bool parking_lock(JNIEnv *env, jthread thread) MUST_USE;

/* With the gate locked: suspends the calling thread, or all. The caller then sends its packet and calls parking_wait().
 */
void parking_stop(JNIEnv *env, jthread thread, bool stops_all, struct parking *parking);
/* Unlocks the gate and returns once the thread is resumed, after any invocations. */
void parking_wait(JNIEnv *env, jthread thread, struct parking *parking);

void parking_wake(struct parking *parking);
