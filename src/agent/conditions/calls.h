/*
 * Java code that a condition runs. It may block, so the thread leaves the gate for it. The list of calls has a leaf
 * lock. A call is begun and ended by its own thread, and watched by the housekeeper.
 */
#pragma once

#include "agent/conditions/rescue.h"
#include "agent/events/event.h"

/* Lies on the calling thread's stack. */
struct condition_call {
    jthread thread;
    int32_t request_id;
    double since, last_attempt;
    struct rescue rescue;
    atomic_bool *is_disabled; /* Its breakpoint's. */
    struct condition_call *next, **link;
};

/* Leaves the gate. */
void calls_begin(struct condition_call *call, const struct event *event, int32_t request_id, atomic_bool *is_disabled);
/* Enters it again, or fails as parking_enter() does. */
bool calls_end(struct condition_call *call, const struct event *event) MUST_USE;

/* Whether the calling thread is in one. Such code posts no events. */
bool calls_is_running(void);
/* With the gate locked. */
bool calls_include_thread(JNIEnv *env, jthread thread);
/*
 * With the gate locked: ends those that can never return, disables the breakpoints of those and of any that take too
 * long, and tells the debugger. Returns whether there are any calls.
 */
bool calls_check_overdue(JNIEnv *env);
