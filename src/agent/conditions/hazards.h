/* Whether a thread can run a condition's Java code without hanging. Inside the gate, or with it locked. */
#pragma once

#include "agent/jvm/jvm.h"
#include "expr/host.h"

/* For the calling thread. */
struct error *hazards_of_stack(JNIEnv *env, enum expr_hazard *out) MUST_USE;
/* Whether it is certain that no frame above the lowest `height` is loading or initializing a class. */
bool hazards_spare_classes(JNIEnv *env, jthread thread, int height);
/* For the calling thread. Nothing can end a wait for a monitor, so this refuses a call that might wait for ever. */
struct error *hazards_check_monitors(JNIEnv *env, struct expr_host *host, const struct expr_call *call) MUST_USE;
