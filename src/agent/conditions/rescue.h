/* Getting a thread out of a condition's call that can never return, and leaving no trace of that in the thread. */
#pragma once

#include "agent/jvm/jvm.h"

struct rescue {
    int height;      /* The thread's frames from before the call. */
    bool has_thrown; /* The thread must then call rescue_clean_up(). */
    bool has_interrupted;
    jobject lock, node; /* Global references, or NULL: the queue in which the thread was last seen, and its place. */
};

/* With the gate locked. Makes the thread throw, but only if it can never go on and that breaks nothing. Says whether.
 */
bool rescue_attempt(JNIEnv *env, jthread thread, struct rescue *rescue);
/* By that thread once it is out of the call, outside the gate. Runs Java code. */
void rescue_clean_up(JNIEnv *env, jthread thread, struct rescue *rescue);
