/*
 * Conditions and log messages that the agent does not evaluate. The thread of the hit must be suspended. They may call
 * methods, during which events are served.
 */
#pragma once

#include "debugger/breakpoints/point.h"

/* In the state's arena. */
const char *point_format_message(struct debugger *debugger, struct point *point, uint64_t thread);
/* Evaluates the condition. If that fails, a breakpoint stops with the event's warning, and a log point does nothing. */
bool point_test(struct debugger *debugger, struct point *point, struct debugger_event *event);
