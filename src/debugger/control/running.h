/* What running, stepping and changing frames share. */
#pragma once

#include "debugger/session/session.h"

struct error *control_check_stopped(const struct debugger *debugger) MUST_USE;
/* Stopped, and with that thread free to run. */
struct error *control_check_free(const struct debugger *debugger, uint64_t thread) MUST_USE;
/* Lets a forced return happen, and stops in the caller. */
struct error *step_after_return(struct debugger *debugger, uint64_t thread, struct jdwp_value result) MUST_USE;
/* Ends the stop. The state must have been dropped. */
void control_run(struct debugger *debugger);
