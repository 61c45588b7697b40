/*
 * Counting hits. The count is kept here, and every hit adds to it once. A hit that holds its thread costs a round trip,
 * so those that are far from the next stop take a shortcut. Our agent lets a given number pass, and says how many have.
 * Under another, a tally reports them without holding anything, until an alarm stops the JVM well before the end.
 */
#pragma once

#include "debugger/breakpoints/point.h"

/* Has every hit hold its thread again. It may suspend the JVM. */
struct error *point_end_shortcut(struct debugger *debugger, struct point *point) MUST_USE;
/* An error means only that its count may be short. */
struct error *point_disarm(struct debugger *debugger, struct point *point) MUST_USE;
/* Counts a hit that has passed the condition, and returns whether the rule wants it. It may suspend the JVM. */
bool point_count_hit(struct debugger *debugger, struct point *point);
/* Takes an event of a tally or its alarm as soon as it comes, and returns whether it was one. */
bool point_take_tally(struct debugger *debugger, int32_t request, bool is_in_call);
