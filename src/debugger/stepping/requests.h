/* The requests of the step that is under way, which are for its thread alone, except those that await a coroutine. */
#pragma once

#include "debugger/program/classes.h"
#include "jdwp/request.h"

/* It does not skip the class `from`. With no `from` it skips nothing, and only then does an instruction enter calls. */
struct reply *step_request(struct debugger *debugger, enum debugger_step kind, const char *from);
/* For the entries into methods that a step into calls does not skip. NULL for any other step. */
struct reply *step_request_entries(struct debugger *debugger, enum debugger_step kind);
/* Replaces the step's request by one like that. Returns whether the step goes on, and warns if not. */
bool step_request_anew(struct debugger *debugger, enum debugger_step kind, const char *from);
/* Of any other kind. It suspends only the thread. With a `count`, it reports only that hit. */
struct reply *step_request_in_thread(struct debugger *debugger, enum jdwp_event_kind kind, struct jdwp_modifier where,
                                     int32_t count);
/* It suspends nothing. */
struct reply *step_request_thread_end(struct debugger *debugger);
struct reply *step_request_breakpoint(struct debugger *debugger, struct jdwp_location location, int32_t count);
/* Sets breakpoints at those instructions of the origin's method, and adds them to `ids`. Frees the list. */
struct error *step_plant(struct debugger *debugger, word_list *indexes, request_ids *ids) MUST_USE;
/* Sets breakpoints at a line of the origin's method, or with line 0 at every later one. */
struct error *step_plant_goals(struct debugger *debugger, int line) MUST_USE;
bool step_has_request(const request_ids *ids, int32_t request);
void step_clear_breakpoints(struct debugger *debugger, request_ids *ids);
/* Clears those of a leap, and those that wait for the method's result. */
void step_clear_aids(struct debugger *debugger);
/* Clear what coroutines.h has set: the wait for one resumption, and all of it. */
void step_stop_awaiting(struct debugger *debugger, struct resumption *resumption);
void step_unfollow_coroutine(struct debugger *debugger);
/* Clears all that are for the thread. The step remains. */
void step_clear_requests(struct debugger *debugger);
/* Clears all. Does nothing if there is no step. */
void step_cancel(struct debugger *debugger);
/*
 * Before the thread whose step has ended runs on. The JDK's agent remembers that place until the thread's next event,
 * and drops that event if it is a breakpoint there, however much later. So it is given one at once.
 */
void step_forget_end(struct debugger *debugger);
/* How many frames the thread has, which must be suspended. */
size_t step_height_now(struct debugger *debugger);
