/*
 * The step that is under way, of which a session has one at most: its requests, and the events that end it or send it
 * on. control/steps.c begins it.
 */
#pragma once

#include "debugger/program/classes.h"
#include "jdwp/request.h"

/*
 * In the stepping thread. A step does not skip the class `from`, in which it begins. With no `from` it skips nothing.
 */
struct reply *step_request(struct debugger *debugger, enum debugger_step kind, const char *from);
/* Any other request of the step, for its thread alone. */
struct reply *step_request_in_thread(struct debugger *debugger, enum jdwp_event_kind kind,
                                     enum jdwp_suspend_policy policy, struct jdwp_modifier where);
/* Clears its requests. Does nothing if there is no step. */
void step_cancel(struct debugger *debugger);
/* Sets breakpoints at a line of the location's method, or with line 0 at every later one. */
struct error *step_plant_goals(struct debugger *debugger, struct jdwp_location location, int line) MUST_USE;
/* For the breakpoints of debugger_run_until(), if they are in one of these redefined classes. */
void step_clear_goals(struct debugger *debugger, const class_list *classes);
struct error *step_plant_goals_again(struct debugger *debugger, const class_list *classes) MUST_USE;
/*
 * After a redefinition, with the JVM held. The JDK's agent ends the JVM when a step by line goes on in a method that
 * has been replaced, so that step makes way for steps out to its frame.
 */
void step_leave_old_code(struct debugger *debugger);
/* Whether the event ends the step that is under way. `text` then gets what the method returned, or NULL. */
bool step_ends_at(struct debugger *debugger, const struct jvm_event *jvm_event, const char **text);
