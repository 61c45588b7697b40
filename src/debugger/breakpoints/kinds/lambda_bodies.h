/*
 * The lambdas of Kotlin, Groovy and Scala, each of which may be a method, a class of its own, or inlined. Classes load
 * one by one, so each lambda is placed by itself: by where it stands among those that the code around it makes, and by
 * the outline that the line's text gives.
 */
#pragma once

#include "debugger/breakpoints/point.h"

enum {
    UNKNOWN_LAMBDA = -2, /* The code has other lambdas than the text shows. */
};

/* By its name, in any of those languages or in Java. */
bool is_lambda_method(const char *name);
/* Gives the number from the left of the lambda that the site is in, OUTSIDE_LAMBDAS or UNKNOWN_LAMBDA. */
struct error *site_find_lambda(struct debugger *debugger, const struct point *point, const struct site *site,
                               int *ordinal) MUST_USE;
