/*
 * Up to JDK 26, a compiled frame that a virtual thread takes back from the heap can run on as compiled code although
 * the thread is stepping. It then reports no step, and a step that should end there is lost. Setting a breakpoint in
 * its method, even for a moment, discards that code for good. jloupe's agent does this itself.
 */
#pragma once

#include "debugger/session/state.h"

/* Before a step begins, for the frames in which it may end. A failure is told as a warning. */
void step_discard_compiled_callers(struct debugger *debugger);
