/* A method call that the debugger asks a thread to make. */
#pragma once

#include "agent/commands/command.h"

struct invocation;

/* Serves the four commands that invoke. Call it outside the gate. */
enum jdwp_error invocation_request(struct command *command);

/* The rest is for the thread that makes the call: running outside the gate, replying with it locked. */
void invocation_run(JNIEnv *env, struct invocation *invocation);
bool invocation_is_awaited(const struct invocation *invocation);
bool invocation_is_single_threaded(const struct invocation *invocation);
void invocation_reply(JNIEnv *env, const struct invocation *invocation);
void invocation_free(JNIEnv *env, struct invocation *invocation);

/* Whether the calling thread is inside one. */
bool invocation_is_running(void);
