/* The four commands that make a thread call a method. The thread itself replies, once the call has ended. */
#pragma once

#include "agent/commands/command.h"

/* On the connection's thread, outside the gate. */
enum jdwp_error invoke_command(struct command *command);
