/* What a launch request asks to be run. This starts nothing. */
#pragma once

#include "dap/protocol/call.h"
#include "debugger/launch/launch.h"

/* Sets the command and the environment, in the call's arena. It also checks what was read before. */
struct error *dap_read_command_line(struct dap_call *call, struct launch_options *options);
