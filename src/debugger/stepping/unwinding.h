/*
 * Getting back to the frame that steps. JDWP steps out of one frame at a time, and each step walks the stack. So many
 * frames are left in a leap: a breakpoint where the frame goes on, which lets pass as many hits as there are frames
 * above that go on at the same place. New calls make it come early. An exception could make it miss, and ends the leap.
 */
#pragma once

#include "debugger/session/state.h"

/* The thread is at an event, with `height` frames. Requests a leap or a step out, and returns whether it has. */
bool step_unwind(struct debugger *debugger, size_t height);
/* At the end of a leap: the next has to wait unless this one has gained much. */
void step_judge_leap(struct debugger *debugger, size_t height, bool has_thrown);
