/*
 * The agent thread that finds a debugger, serves it, cleans up after it and listens again. The thread that starts
 * debugging calls the first three, once and in order, and the one that posts the VM's death stops it.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/error.h"

/* Listens or attaches. If `is_awaited`, the first debugger's commands wait for connection_admit_commands(). */
struct error *connection_start(JNIEnv *env, bool is_awaited);
struct error *connection_await_first(void);
void connection_admit_commands(void);
/* At VM death. Later commands are still answered, though not by a thread of the JVM. */
void connection_stop(void);

/* Where it first listened. */
const char *connection_address(void);
