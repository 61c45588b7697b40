/* When debugging starts, and how it ends with the VM. */
#pragma once

#include "agent/events/event.h"

void JNICALL life_cycle_on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL life_cycle_on_death(jvmtiEnv *jvmti, JNIEnv *env);

/* For onthrow and onuncaught. Returns whether this exception started debugging, and so has been dealt with. */
bool life_cycle_start_at_exception(struct event *event);

/* Callbacks are refused from the first of these on, and commands from the second. */
bool life_cycle_is_dying(void);
bool life_cycle_is_dead(void);

/* Around each command and its reply, so that death waits for it. */
void life_cycle_begin_command(void *context);
void life_cycle_end_command(void *context);
