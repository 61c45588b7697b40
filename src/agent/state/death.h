/*
 * The last two states of the agent: dying, when callbacks are refused, and dead, when commands are too. The thread that
 * posts the VM's death takes both steps. Any thread may ask.
 */
#pragma once

#include "agent/jvm/jvm.h"

/* With the gate locked, which then closes for good to all but exempt threads. The caller becomes one. */
void death_begin(JNIEnv *env, jthread thread);
/* Outside the gate. Waits some seconds at most for the command in flight. */
void death_refuse_commands(void);

bool death_has_begun(void);
bool death_refuses_commands(void);

/* Outside the gate, around each command and its reply, so that death waits for it. */
void death_begin_command(void *context);
void death_end_command(void *context);
