/* The calls of a line, of which a step can enter one. See also debugger_list_calls(). */
#pragma once

#include "debugger/session/state.h"

/* At the end of a step that was to enter a chosen call: tells the user if it has ended elsewhere, and why. */
void step_tell_of_missed_call(struct debugger *debugger);
