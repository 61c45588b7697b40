/* From what the user wrote to a point. Nothing here asks the JVM, and every error is an ERROR_USAGE. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Either may be NULL or empty. Changes nothing on failure. */
struct error *point_set_filters(struct point *point, const char *condition, const char *hits) MUST_USE;
/* For a zeroed point, which must be freed on failure too. */
struct error *point_take_spec(struct point *point, const struct breakpoint_spec *spec) MUST_USE;
