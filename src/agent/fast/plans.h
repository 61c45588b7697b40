/*
 * A plan serves a request with breakpoints in place of its plain event, the JVMTI event of its own kind, which would
 * keep all code interpreted. Wherever breakpoints would miss something or cost more, the plain event is turned on as
 * well; location_callbacks.c sees to it that nothing is reported twice. All of this needs the gate locked, unless
 * noted.
 */
#pragma once

#include "agent/fast/plan.h"

/* Serves any request but a breakpoint or a step, by a plan or plainly. */
enum jdwp_error plans_begin(JNIEnv *env, struct request *request);
void plans_end(struct request *request);

/* Inside the gate. */
bool plans_concern_class(JNIEnv *env, struct class_info *class);
void plans_add_class(JNIEnv *env, struct class_info *class);

/* Redefining a class clears its breakpoints, so the plain event is on from the one call to the other. */
void plans_before_redefinition(JNIEnv *env, struct class_info *class);
void plans_after_redefinition(JNIEnv *env, struct class_info *class, bool has_succeeded);

/* Returns whether to call again soon. */
bool plans_maintain(JNIEnv *env);
