/*
 * Finding out that another agent has redefined a class whose code is known. Our agent says so. JDWP does not, so under
 * any other, breakpoints stop the threads that return from java.lang.instrument, and each class's count of
 * redefinitions tells which have changed. Native agents pass no such place, so the counts are also read once a second.
 */
#pragma once

#include "debugger/program/classes.h"

struct error *redefinition_watch_begin(struct debugger *debugger) MUST_USE;
void redefinition_watch_free(struct debugger *debugger);

/* Before anything is asked about the class's code. */
void redefinition_watch_add(struct debugger *debugger, struct class *class);
/* Adds those whose count has changed, which a superclass's redefinition does too. None under our agent. */
void redefinition_watch_find_changed(struct debugger *debugger, class_list *changed);
/* Starts afresh with classes that have been redefined. */
void redefinition_watch_renew(struct debugger *debugger, const class_list *classes);

/* Whether the occurrence is for redefinition_watch_serve() alone, which takes all such of a composite. */
bool redefinition_watch_owns(const struct debugger *debugger, const struct occurrence *occurrence);
void redefinition_watch_serve(struct debugger *debugger, const struct composite *composite);
/* With the JVM held: follows the location's class, if that has changed. */
void redefinition_watch_check(struct debugger *debugger, struct jdwp_location location);
/* Before breakpoints are set, since the JDK's agent lets HotSpot crash on one that comes in the middle of a
 * redefinition, or at an index of the old code. It may suspend the JVM, for events_release(). */
void redefinition_watch_settle(struct debugger *debugger);
/* The same for a class that has just been prepared, of which nothing is known. */
void redefinition_watch_hold(struct debugger *debugger);
/* While the JVM runs, and without waiting. Returns whether it has followed a change. */
bool redefinition_watch_poll(struct debugger *debugger);
/* When to poll next, or 0. */
double redefinition_watch_deadline(const struct debugger *debugger);
