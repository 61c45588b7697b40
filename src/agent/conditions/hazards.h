/* Whether a thread can run a condition's Java code without hanging. Inside the gate, or with it locked. */
#pragma once

#include "agent/jvm/jvm.h"
#include "expr/host.h"

/* NULL is the calling thread. */
struct error *hazards_of_stack(JNIEnv *env, jthread thread, enum expr_hazard *out) MUST_USE;
/* For the calling thread. Nothing can end a wait for a monitor, so this refuses a call that might wait for ever. */
struct error *hazards_check_monitors(JNIEnv *env, struct expr_host *host, const struct expr_call *call) MUST_USE;
