/*
 * A virtual thread that has yielded gets its frames back from the heap one by one, as it returns to them. HotSpot pops
 * a frame without doing that, and then runs the caller on with a result that is garbage.
 */
#pragma once

#include "agent/jvm/jvm.h"

/* Whether the `count` top frames of a suspended thread are known to have their callers on the stack. Needs the gate
 * locked. */
bool continuations_allow_popping(JNIEnv *env, jthread thread, size_t count);
