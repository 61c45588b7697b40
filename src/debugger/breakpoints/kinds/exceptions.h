/* Catchpoints: where they go, and which exceptions they are about. At a hit, its thread must be suspended. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Adds the sites for one class, which for every exception is NULL, or sets the point's problem. */
struct error *point_find_exception(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
/* For a catchpoint. It sets the exception where the event does not tell it. */
bool point_wants_exception(struct debugger *debugger, struct point *point, struct jvm_event *hit);
/* Fills in the reason and the exception of a stop. The text is in the state's arena. */
struct error *describe_exception(struct debugger *debugger, const struct jvm_event *thrown,
                                 struct debugger_event *event) MUST_USE;
