/* The methods that Kotlin makes of suspend functions and lambdas. See classfile/state_machine.h. */
#pragma once

#include "classfile/state_machine.h"
#include "debugger/program/classes.h"

/*
 * All zero for any other method, for NULL, and where the code cannot be read. It is in the state's arena. The class's
 * source name must have been loaded.
 */
struct state_machine method_read_state_machine(struct debugger *debugger, const struct expr_member *method);
