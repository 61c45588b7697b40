/* A launched program's output, as events. A thread sends them, since a method that we call may print while we wait. */
#pragma once

#include "dap/protocol/outbox.h"
#include "debugger/launch/launch.h"

struct program_output;

struct error *program_output_start(struct launched *jvm, struct dap_outbox *outbox, struct program_output **started);
/* Sends what the program has written so far. These two take NULL. */
void program_output_flush(struct program_output *output);
/* Flushes, too. */
void program_output_stop(struct program_output *output);
