/*
 * A method call that the debugger asks a thread to make. The connection's thread makes it, and owns it until
 * suspension_begin_invocation() has handed it to the thread that calls, which frees it.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/vector.h"
#include "jdwp/commands.h"

#include <stdint.h>

struct invocation {
    uint32_t packet_id;
    unsigned session; /* The serial of the one that asked. */
    enum jdwp_command command;
    int options;
    jobject receiver;
    jclass type;
    jmethodID method;
    char result_letter;
    VECTOR(jvalue) arguments;
    VECTOR(jobject) kept; /* Every global reference here. */
    jvalue result;
    jthrowable exception;
};

/* A global reference that lasts as long as the invocation; NULL for NULL. */
jobject invocation_keep(JNIEnv *env, struct invocation *invocation, jobject object);

/* The rest is for the thread that makes the call: running outside the gate, replying with it locked. */
void invocation_run(JNIEnv *env, struct invocation *invocation);
bool invocation_is_awaited(const struct invocation *invocation);
bool invocation_is_single_threaded(const struct invocation *invocation);
void invocation_reply(JNIEnv *env, const struct invocation *invocation);
void invocation_free(JNIEnv *env, struct invocation *invocation);

/* Whether the calling thread is inside one. */
bool invocation_is_running(void);
