/*
 * A line with a lambda or a class, or a method with overloads, has several scopes. A condition may fit only some.
 * This reads no value, so the JVM may be running.
 */
#pragma once

#include "debugger/breakpoints/point.h"

/* Leaves out the sites that lack a variable of the condition or message, where others on the line have all. */
struct error *point_choose_sites(struct debugger *debugger, struct point *point) MUST_USE;
