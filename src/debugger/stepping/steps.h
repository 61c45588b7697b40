/*
 * The step that is under way, of which a session has one at most: the events that end it or send it on.
 * control/steps.c begins it.
 */
#pragma once

#include "debugger/program/classes.h"

/* For the step's breakpoints, if these redefined classes may have some. The JVM is held. */
void step_clear_goals(struct debugger *debugger, const class_list *classes);
struct error *step_plant_goals_again(struct debugger *debugger, const class_list *classes) MUST_USE;
/*
 * After a redefinition, with the JVM held. The JDK's agent ends the JVM when a step by line goes on in a method that
 * has been replaced, so that step makes way for steps out to its frame.
 */
void step_leave_old_code(struct debugger *debugger);
/* Whether the event ends the step that is under way. */
bool step_ends_at(struct debugger *debugger, const struct jvm_event *jvm_event);
/* For a THREAD_DEATH. The program runs on. */
void step_take_thread_end(struct debugger *debugger, const struct jvm_event *jvm_event);
