/* What the JVM reports, and the decision whether it is a stop. */
#pragma once

#include "debugger/program/classes.h"

/* Fails on an event that cannot be parsed. The composite must be freed all the same. */
bool composite_read(struct composite *composite, const struct incoming *incoming);

/* Takes in the events that come while `thread` runs a call. It passes its breakpoints by. */
void events_serve_call(struct debugger *debugger, uint64_t thread);

/* Runs the stepping thread until its next event, which is the first to be decided on, or for a second at most. */
void events_run_alone(struct debugger *debugger);
/* Forgets what the thread has reported from a frame that is gone. */
void events_drop_undecided(struct debugger *debugger, uint64_t thread);

/* Stops the JVM for the front end. `location` is NULL where it has to be looked up. */
void events_stop(struct debugger *debugger, struct debugger_event stop, const struct jdwp_location *location);
/* Lets the JVM run, unless there is a stop, or an event that could become one. */
void events_release(struct debugger *debugger);

/* Has the JVM wait before it ends, so that the last redefinitions can be asked for. */
void events_await_death(struct debugger *debugger);

/* Whether the occurrence ends the step that is under way. `text` then gets what the method returned, or NULL. */
bool step_ends_at(struct debugger *debugger, const struct occurrence *occurrence, const char **text);
void step_cancel(struct debugger *debugger);
/* For the breakpoints of debugger_run_until(), if they are in one of these redefined classes. */
void step_uproot_goals(struct debugger *debugger, const class_list *classes);
struct error *step_plant_goals_again(struct debugger *debugger, const class_list *classes) MUST_USE;
