/* Making the variables that the front ends get. For this folder alone. The host must have been pointed somewhere. */
#pragma once

#include "debugger/session/state.h"
#include "expr/print/print.h"

/* It has no text yet. */
struct debugger_variable make_variable(struct arena *arena, const char *name, struct expr_value value,
                                       struct expr_place place);
/* Fills in the text of each. */
struct error *print_variables(struct debugger *debugger, struct debugger_variable *variables, size_t count,
                              struct expr_limits limits, struct arena *arena) MUST_USE;
/* A value that cannot be read becomes the reason. This takes the error. */
struct expr_value value_or_reason(struct debugger *debugger, struct error *error, struct expr_value value);
