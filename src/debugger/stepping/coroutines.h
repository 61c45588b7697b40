/*
 * A step in a suspend function of Kotlin's follows its coroutine, which may leave the thread and go on in another. A
 * coroutine is resumed by a call of invokeSuspend() on the object that holds the function's state, and a function that
 * has been resumed returns by resuming its caller. So the step waits for that call on both objects.
 */
#pragma once

#include "debugger/session/state.h"

/* As the step begins. Does nothing in any other method. */
void step_follow_coroutine(struct debugger *debugger);
/* Returns whether the event, of any thread, was a coroutine's leaving or coming back. The step then goes on. */
bool step_takes_coroutine_event(struct debugger *debugger, const struct jvm_event *event);
