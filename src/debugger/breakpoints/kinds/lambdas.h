/* Telling apart the lambdas of one line, which class files do not number from the left. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Of all the sites that one class has for the point's line, keeps those that its `lambda` asks for. */
struct error *point_choose_lambda(struct debugger *debugger, struct point *point, struct site *sites,
                                  size_t *count) MUST_USE;
