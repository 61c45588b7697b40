/* What running, stepping and changing frames share. */
#pragma once

#include "debugger/session.h"

struct error *control_check_stopped(const struct debugger *debugger) MUST_USE;
/* Ends the stop. The state must have been dropped. */
void control_run(struct debugger *debugger);
