/* What running, stepping and changing frames share. Each begins with one of the checks. */
#pragma once

#include "debugger/session/state.h"

/* Fails for a core too. */
struct error *control_check_stopped(const struct debugger *debugger) MUST_USE;
/* Stopped, and with that thread free to run. */
struct error *control_check_free(const struct debugger *debugger, uint64_t thread) MUST_USE;
/* Ends the stop. The state must have been dropped. */
void control_run(struct debugger *debugger);
