/*
 * When debugging starts, and how it ends with the VM. Each runs in a JVMTI callback, outside the gate. Only a transport
 * that cannot start at VM initialization ends the process.
 */
#pragma once

#include "agent/events/event.h"

void JNICALL life_cycle_on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL life_cycle_on_death(jvmtiEnv *jvmti, JNIEnv *env);

/* For onthrow and onuncaught. Returns whether this exception started debugging, and so has been dealt with. */
bool life_cycle_start_at_exception(struct event *event);
