/*
 * Ending a call that has timed out and that the user has not written, so that looking at a value does not leave a
 * thread of the program in it.
 */
#pragma once

#include "debugger/session/state.h"

/*
 * For the last of the late calls. Returns whether its thread is back where it was. If that cannot be brought about
 * safely, the call stays a late one. It leaves the JVM held.
 */
bool rescue_late_call(struct debugger *debugger);
