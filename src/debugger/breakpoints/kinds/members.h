/*
 * Where in a class a method's breakpoint or a watchpoint goes. The class must be prepared. Nothing is requested here.
 */
#pragma once

#include "debugger/breakpoints/point.h"

/* These add the sites in one class, or set the point's problem. */
struct error *point_find_method(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
struct error *point_find_field(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
