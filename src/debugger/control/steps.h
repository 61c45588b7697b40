/* Beginning a step, which ends the stop. stepping/steps.h follows it from there. */
#pragma once

#include "debugger/session/state.h"

/* Lets a forced return happen, and stops in the caller. */
struct error *step_after_return(struct debugger *debugger, uint64_t thread, struct jdwp_value result) MUST_USE;
