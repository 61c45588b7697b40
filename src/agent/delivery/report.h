/*
 * Takes an event from its matches to the debugger: conditions, then suspension, then the packet. For the event's own
 * thread. Reporting releases the matches.
 */
#pragma once

#include "agent/events/event.h"

/* Outside the gate. Enters it for this event, unless it is one that the agent caused itself. */
bool event_begin(const struct event *event, bool is_single_step) MUST_USE;
/* Reports the event and leaves the gate. */
void event_finish(struct event *event);

/* Adds an event that is sent unasked. The request must outlive the report. */
void event_add_automatic(struct event *event, struct request *request);
/* Keeps the matches for the calling thread's next report, in place of reporting this event. */
void event_defer(struct event *event);

/* Call inside the gate. Sends what matched, and waits if that suspends the thread; anything may change meanwhile.
 * Returns true inside the gate, or false outside it if the callback must do no more. */
bool event_report(struct event *event) MUST_USE;
/* Its first step, which drops what conditions refuse. It ends the same two ways. */
bool event_apply_conditions(struct event *event) MUST_USE;
/* event_report() with the gate locked, which it unlocks. Not for breakpoints. */
void event_report_locked(struct event *event);
