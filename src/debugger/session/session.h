/*
 * The session's suspension of the JVM, its requests, and its queue of events for the front end. It never has more than
 * one suspension: whoever calls session_hold() on a JVM that runs must end with session_release(), or make a stop.
 * During the stop of one thread, the next look for events releases it.
 */
#pragma once

#include "debugger/session/state.h"
#include "jdwp/request.h"

/* Every public function that reads the JVM starts with this, as nothing stays true of one that runs. */
void session_enter(struct debugger *debugger);
/* Before the JVM runs: frees the state, and lets its objects go. */
void session_drop_state(struct debugger *debugger);
/* Suspends the whole JVM, unless we have. */
void session_hold(struct debugger *debugger);
/* The JVM was not held, and an event has come with this policy. */
void session_take_suspension(struct debugger *debugger, enum jdwp_suspend_policy policy, uint64_t thread);
/* Keeps a thread that is at an event suspended while the others run, and lets it go. Each may be repeated. */
void session_keep_thread(struct debugger *debugger, uint64_t thread);
void session_free_thread(struct debugger *debugger, uint64_t thread);
/* Whether a stop that has waited can be shown now. */
bool session_has_due_stop(const struct debugger *debugger);
/* Fails for a core, and once the link is lost. */
struct error *session_check_writable(const struct debugger *debugger) MUST_USE;
/* Whether the thread is known to be suspended. */
bool session_has_suspended(const struct debugger *debugger, uint64_t thread);
/* Whether it is suspended by an event that has been heard of, and has not run since. */
bool session_is_at_event(const struct debugger *debugger, uint64_t thread);
/* Copies the text and the warning. */
void session_emit(struct debugger *debugger, struct debugger_event event);
/* Tells the user of an error that no command is waiting for, and frees it. Takes NULL. */
void session_warn(struct debugger *debugger, const char *consequence, struct error *error);
/* EventRequest.Set, whose reply has the id. */
struct reply *session_request(struct debugger *debugger, struct jdwp_request request);
/* For a reply of session_request(). `id` is left alone if the JVM refuses. */
struct error *await_request(struct debugger *debugger, struct reply *reply, int32_t *id) MUST_USE;
/* Clears the request, if the id is not 0, and zeroes that. */
void session_clear_request(struct debugger *debugger, enum jdwp_event_kind kind, int32_t *id);
/* Lets the JVM run, unless there is a stop of all threads, or an event that could become one. */
void session_release(struct debugger *debugger);
/* Has the JVM wait before it ends, so that the last redefinitions can be asked for. */
void session_await_death(struct debugger *debugger);
/*
 * Serves the events that have come, without waiting. With the JVM held, those that may stop are left undecided.
 * `caller`, unless it is 0, is a thread that runs a call, and passes its breakpoints by.
 */
void session_take_events(struct debugger *debugger, uint64_t caller);
/* Before breakpoints are set: suspends the JVM if a Java agent could redefine their class meanwhile. */
void session_hold_if_instrumented(struct debugger *debugger);
