/*
 * An agent makes calls only in a thread that has stopped at an event, which one that was merely paused has not. These
 * bring a thread to an event. The JVM must be held.
 */
#pragma once

#include "debugger/session/state.h"

/* After a pause: if the thread is running Java code, it runs one more instruction. */
void callers_settle_thread(struct debugger *debugger, uint64_t thread);
/* For calls that the selected thread cannot make: wakes one of the JDK's idle threads, and sets `stand_in`. */
struct error *callers_find_stand_in(struct debugger *debugger) MUST_USE;
/* For an event of the thread that is being brought there. Returns whether it has to be decided on. */
bool callers_take_event(struct debugger *debugger, const struct composite *composite);
/*
 * The JDK's Reference Handler, if the stop has caught it inside a ReferenceQueue and it is free to run; otherwise 0. A
 * call may then be waiting for that queue's lock, as the first lambda does, or any use of a WeakHashMap.
 */
uint64_t callers_find_queue_holder(struct debugger *debugger);
/* Lets a thread that is in a late call run one instruction. Returns whether it is then at an event. */
bool callers_step_in_call(struct debugger *debugger, uint64_t thread);
