/*
 * Picks what serves a request: a breakpoint, a step, a plan or the plain event. With the gate locked. The table in
 * events/requests.h owns the request, and requests_clear() undoes all of this.
 */
#pragma once

#include "agent/events/requests.h"

/* After an error there is no request. */
enum jdwp_error activation_add_request(JNIEnv *env, const struct jdwp_request *wire, int32_t *id);
/* Plants a breakpoint in its method's new code. The request goes on in another struct. After an error it has no site,
 * until a later redefinition gives it one. */
enum jdwp_error activation_move_breakpoint(JNIEnv *env, struct request *request);
/* Makes a breakpoint count once for each call, though a loop jumps back to it. */
enum jdwp_error activation_watch_loops(JNIEnv *env, struct request *request);
