/* The proof that a thread waits for itself. With the gate locked. */
#pragma once

#include "agent/jvm/jvm.h"

/*
 * Whether it is parked, with no time limit, on a lock that it holds, or whose owner waits in turn for what it holds.
 * A semaphore, a latch or a condition has no owner, so a wait for one proves nothing.
 */
bool deadlock_is_proved(JNIEnv *env, jthread thread);
