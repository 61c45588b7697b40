/* Where in a class a line's breakpoint goes. The class must be prepared. Nothing is requested here. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Adds the sites in one class. */
struct error *point_find_line(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
/* For a line that none of the classes seen has: moves to the next one with code, if no other class can have it. */
struct error *point_move_line(struct debugger *debugger, struct point *point) MUST_USE;
