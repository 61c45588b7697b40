/*
 * A forced return takes effect when its thread next runs Java code, in whatever method that is. So until then the
 * thread must evaluate no condition and invoke nothing, though it may be in a callback or on its way to one.
 */
#pragma once

#include "agent/state/threads.h"

/* With the gate locked, or by the thread itself inside the gate. */
void early_returns_set(struct thread_state *state, bool is_pending);
/* For the calling thread, inside the gate. */
bool early_returns_is_pending(JNIEnv *env, jthread thread);
