/* The host's operations that only read. They work on a core too, and run no Java code. */
#pragma once

#include "debugger/session/state.h"

extern const struct expr_host_ops host_reading;

/* As in a list of variables. In the host's arena. */
const char *host_brief(struct debugger *debugger, struct expr_value value);
/* Such as java.lang.Object@12, in the arena. */
struct error *host_identity(struct debugger *debugger, uint64_t object, struct arena *arena,
                            const char **text) MUST_USE;
