/*
 * A method that begins with a loop comes to its first instruction in every round, where its breakpoint must stop only
 * once. Our agent sees to that. Any other reports the jumps back, and the places where they may lead instead.
 */
#pragma once

#include "debugger/breakpoints/point.h"

/* For the site of a method. */
struct error *site_find_loops(struct debugger *debugger, struct point *point, struct site *site) MUST_USE;
/* Before the site itself is requested. */
struct error *site_request_loops(struct debugger *debugger, struct point *point, struct site *site) MUST_USE;
/* Whether the event is only a loop's doing, and no hit. Every event of a point must come here, in its thread's order.
 */
bool point_takes_loop_event(struct debugger *debugger, const struct jvm_event *event);
