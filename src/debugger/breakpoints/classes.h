/*
 * Which classes a point belongs to, now and as they load. These may suspend the JVM, for session_release() to let go.
 */
#pragma once

#include "debugger/breakpoints/point.h"

/* Watches for classes, and looks at those that are loaded. */
struct error *point_resolve(struct debugger *debugger, struct point *point) MUST_USE;
/* For an event of one of the point's watchers. */
void point_take_prepared_class(struct debugger *debugger, const struct jvm_event *prepared);
/* One of these classes in whose code the point has a breakpoint, or NULL. */
const struct class *point_class_among(const struct point *point, const class_list *classes);
/* After a redefinition, with the JVM held: the first drops the sites in these classes, and the second finds new ones.
 * It announces the points that have changed, or with `is_announced` all that it has planted. */
void points_drop_sites(struct debugger *debugger, const class_list *classes);
void points_plant_again(struct debugger *debugger, bool is_announced);
