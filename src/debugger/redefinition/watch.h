/*
 * When to look for other agents' redefinitions, which are then followed. Native agents pass none of the hooks of
 * detection.h, so the counts are also read once a second. Following suspends the JVM, for session_release().
 */
#pragma once

#include "debugger/session/state.h"

/* Whether the event is for redefinition_watch_serve() alone, which takes all such of a composite. */
bool redefinition_watch_owns(const struct debugger *debugger, const struct jvm_event *jvm_event);
void redefinition_watch_serve(struct debugger *debugger, const struct composite *composite);
/* With the JVM held: follows the location's class, if that has changed. */
void redefinition_watch_check(struct debugger *debugger, struct jdwp_location location);
/* Before breakpoints are set, since the JDK's agent lets HotSpot crash on one that comes in the middle of a
 * redefinition, or at an index of the old code. It may suspend the JVM, for session_release(). */
void redefinition_watch_catch_up(struct debugger *debugger);
/* When to poll next, or 0. */
double redefinition_watch_deadline(const struct debugger *debugger);
/* While the JVM runs, and without waiting. Returns whether it has followed a change. */
bool redefinition_watch_poll(struct debugger *debugger);
