/* Finds a command's entry, checks its subject and runs it, with the gate locked if the entry says so. */
#pragma once

#include "jdwp/server.h"

/* For the connection's thread, outside the gate. The context is its JNIEnv. Local references end with the command. */
enum jdwp_error dispatch_command(void *context, struct jdwp_call *call);
