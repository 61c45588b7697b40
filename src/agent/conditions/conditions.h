/*
 * What Jloupe.SetBreakpoint adds to a request: a condition, and a message to log in place of stopping. The caller of
 * condition_read() owns it until it is attached. Any number of threads may then evaluate it at once.
 */
#pragma once

#include "agent/events/event.h"
#include "jdwp/extension.h"

/* Reads the part of the command that comes before the request. */
enum jdwp_error condition_read(struct jdwp_reader *in, struct arena *arena, struct condition **out);
/* With the gate locked, once the request has its location. The request owns the condition from then on. */
void condition_attach(JNIEnv *env, struct condition *condition, struct request *request);
/* Takes NULL too. */
void condition_free(struct condition *condition);

/* Inside the gate. Logs, and drops the matches that are not to be posted. Returns false outside the gate, if a
 * condition has called a method and the callback must do no more. */
bool conditions_apply(struct event *event) MUST_USE;
