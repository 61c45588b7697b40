/*
 * Telling which classes another agent has redefined. Our agent says so. JDWP does not, so under any other, breakpoints
 * (the hooks) stop the threads that return from java.lang.instrument, and each class's count of redefinitions tells
 * which have changed. This only finds them: watch.h acts on it.
 */
#pragma once

#include "debugger/program/classes.h"

struct error *redefinition_detection_begin(struct debugger *debugger) MUST_USE;
void redefinition_detection_free(struct debugger *debugger);
/* Puts breakpoints at the returns of InstrumentationImpl, in place of earlier ones. A failure becomes a warning. */
void redefinition_set_hooks(struct debugger *debugger, struct class *instrumentation);
/* Starts afresh with classes that have been redefined. */
void redefinition_detection_renew(struct debugger *debugger, const class_list *classes);
/* Waits for a reply of ask_redefinition_count(), and compares it with the known one. */
bool redefinition_has_changed(struct debugger *debugger, const struct class *class, struct reply *count);
/* The two halves of redefinition_find_changed(). Only the second waits. */
void redefinition_ask_counts(struct debugger *debugger);
void redefinition_take_counts(struct debugger *debugger, class_list *changed);
/* Adds those whose count has changed, which a superclass's redefinition does too. None under our agent. */
void redefinition_find_changed(struct debugger *debugger, class_list *changed);
