/*
 * Scala 3 gives some code the line of other code. What makes a lambda has the last line of the lambda's body, and the
 * getter of a lazy value has that of its initializer. A stop there would show a line that is not running.
 */
#pragma once

#include "debugger/program/places.h"

/* False where that cannot be told. */
bool line_is_borrowed(struct debugger *debugger, const struct expr_member *method, const struct line_start *start);
