/* The variables that a lambda has not captured, from the frame of the method that it is written in. */
#pragma once

#include "debugger/session/state.h"

/*
 * Adds them, and `this`, to the host's frame. It adds nothing unless that is a lambda's, and the call that has made the
 * lambda is still on the stack. Where it is not, the frame gets the reason.
 */
struct error *host_add_enclosing(struct debugger *debugger) MUST_USE;
/*
 * A remark if that local, or `this` for NULL, is of a call that may not have made the lambda; else NULL. A lambda that
 * was stored does not always tell which call has made it.
 */
const char *enclosing_doubt(const struct debugger *debugger, const struct expr_local *local);
