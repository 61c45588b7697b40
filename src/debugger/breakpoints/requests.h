/* From a point's sites to requests in the JVM. After a failure the sites that were accepted stay set. */
#pragma once

#include "debugger/breakpoints/point.h"

bool point_is_in_agent(const struct debugger *debugger, const struct point *point);
/* Whether each hit has to be looked at here, before it is known to count. */
bool point_is_evaluated_here(const struct debugger *debugger, const struct point *point);
/* Requests the sites that have no request, unless the point is disabled or can stop no more. */
struct error *point_arm(struct debugger *debugger, struct point *point) MUST_USE;
/* Replaces its requests by ones that fit its state, and loses no hit. It suspends the JVM, for session_release(). */
struct error *point_request_anew(struct debugger *debugger, struct point *point) MUST_USE;
