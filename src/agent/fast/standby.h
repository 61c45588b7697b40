/* Exception requests without JVMTI's exception events: an exception counts as caught when it is made, and as uncaught
 * when it reaches its thread's handler. */
#pragma once

#include "agent/events/event.h"
#include "agent/events/sites.h"

/* With the gate locked. */
enum jdwp_error standby_plant_exceptions(JNIEnv *env, struct request *request);
void standby_after_redefinition(JNIEnv *env, struct class_info *class);

/* In the Breakpoint callback, inside the gate. */
void standby_match_exception(const struct site *site, struct event *event);
