/* The states of a virtual thread's continuation that JVMTI mishandles. For the connection's thread. */
#pragma once

#include "agent/jvm/jvm.h"

/*
 * Whether this is a virtual thread whose constructor has not given it a continuation, and perhaps never will. The heap
 * and the frames of other threads can hold one. In JDK 25 and later, JVMTI's thread functions crash the VM on it,
 * except GetThreadInfo, and so does FollowReferences.
 */
bool continuations_is_missing(JNIEnv *env, jthread thread);

/*
 * Whether the `count` top frames of a suspended thread are known to have their callers on the stack. Needs the gate
 * locked. A virtual thread that has yielded gets its frames back from the heap one by one, as it returns to them.
 * HotSpot pops a frame without doing that, and then runs the caller on with a result that is garbage.
 */
bool continuations_allow_popping(JNIEnv *env, jthread thread, size_t count);
