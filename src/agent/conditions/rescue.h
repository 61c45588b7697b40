/* Getting a thread out of a condition's call that does not return, and leaving no trace of that in the thread. */
#pragma once

#include "agent/jvm/jvm.h"

struct rescue {
    bool has_interrupted;
    jobject lock, node; /* Global references, or NULL: the queue in which the thread was last seen, and its place. */
};

/*
 * With the gate locked. The first attempt interrupts the thread, and later ones make it throw. Neither ends a wait for
 * a monitor or in native code.
 */
void rescue_attempt(JNIEnv *env, jthread thread, struct rescue *rescue, bool is_first);
/* By that thread once it is out of the call, outside the gate. Runs Java code. */
void rescue_clean_up(JNIEnv *env, jthread thread, struct rescue *rescue);
