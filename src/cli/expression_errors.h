/* Errors in an expression on the command line. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Prints the source with a caret under the column, and puts the column into the error, which may be NULL. */
MUST_USE struct error *expression_point_at(const char *source, size_t column, struct error *error);
