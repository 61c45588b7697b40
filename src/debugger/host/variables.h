/* The session's own variables. They outlast stops, and nothing of them is in the JVM but the objects that they keep. */
#pragma once

#include "debugger/session/state.h"

/* Any other variable keeps its object from being collected. These two do so only until the JVM runs. */
#define LAST_RESULT "$"
#define LAST_RETURNED "$return"

/* As read_variable() and write_variable() of expr/host.h. */
struct error *host_read_variable(struct expr_host *host, const char *name, struct expr_value *out);
struct error *host_write_variable(struct expr_host *host, const char *name, struct expr_value value);
/* For LAST_RESULT and LAST_RETURNED. A void or absent value changes nothing. */
void variables_note(struct debugger *debugger, const char *name, struct expr_value value);
void variables_free(struct debugger *debugger);
