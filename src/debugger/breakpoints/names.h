/* Whether a class is one that a point's target names. */
#pragma once

#include "debugger/breakpoints/point.h"
#include "debugger/program/places.h"

/* For a point of a file and a line. `source_name` may be NULL. */
bool point_names_source(const struct point *point, const char *source_name);
/* Sends the questions of the next function without waiting. */
void ask_whether_named(struct debugger *debugger, const struct point *point, const struct class *class);
/* Where the user may well have meant this class, but it does not count, the point's problem says why. */
struct error *point_names_class(struct debugger *debugger, struct point *point, struct class *class,
                                bool *names) MUST_USE;
/* The last part of the name of the class that the target suggests, in the point's arena. */
const char *point_simple_name(struct point *point);
/* The line in the file that the point is of, or 0 if the code comes from another. */
int point_line_of(const struct point *point, const struct class *class, const struct line_start *start);
