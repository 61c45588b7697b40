/* Catchpoints: where they go, and which exceptions they are about. At a hit, its thread must be suspended. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Adds the sites for one class, which for every exception is NULL, or sets the point's problem. */
struct error *point_find_exception(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
/* For a catchpoint. It sets the exception where the event does not tell it. */
bool point_wants_exception(struct debugger *debugger, struct point *point, struct jvm_event *hit);
/*
 * Before a stop. The JVM sees no handler beyond a native frame, so it calls an exception uncaught once more when a
 * frame further down throws it again, bare or wrapped. Returns whether this hit is such a one.
 */
bool point_meets_exception_again(struct debugger *debugger, struct point *point, const struct jvm_event *hit);
/* Its class, number and message, in the state's arena. A failure leaves `text` alone. */
struct error *exception_text(struct debugger *debugger, uint64_t exception, const char **text) MUST_USE;
/* Fills in the reason and the exception of a stop. The text is in the state's arena. */
struct error *describe_exception(struct debugger *debugger, const struct jvm_event *thrown,
                                 struct debugger_event *event) MUST_USE;
