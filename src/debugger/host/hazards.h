/*
 * Whether the host's thread can run Java code without hanging. That thread must be suspended. Nothing here runs code.
 */
#pragma once

#include "debugger/session/state.h"

/* As find_hazard() of expr/host.h. */
struct error *host_find_hazard(struct expr_host *host, enum expr_hazard *out);
/* With the JVM held: refuses a call that would wait for a monitor whose owner may never let it go. */
struct error *host_check_monitors(struct debugger *debugger, const struct expr_call *call) MUST_USE;
