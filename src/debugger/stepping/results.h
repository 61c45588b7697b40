/*
 * What a method returns. Only the event of its exit tells, and asking for that keeps the thread interpreted. So it is
 * asked for at the last moment, by breakpoints on the method's return instructions.
 */
#pragma once

#include "debugger/session/state.h"

/* With the stepping frame on top, at `location`. Does nothing unless the step wants a result. */
void step_watch_returns(struct debugger *debugger, struct jdwp_location location);
/* Asks for the event now. */
void step_watch_exit(struct debugger *debugger);

/* At a handler, JDWP does not show the exception. So a step that wants a result hears of each. NULL for any other. */
struct reply *step_request_throws(struct debugger *debugger);
/* At the event of that request. */
void step_take_throw(struct debugger *debugger, uint64_t exception);
