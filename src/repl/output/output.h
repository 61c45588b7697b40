/* The debugger's results as text and as JSON. Both escape the target's text, and keep nothing of a result. */
#pragma once

#include "base/output/output.h"
#include "repl/result.h"

/* `is_script` puts the line's number into errors. */
void debug_write_text(struct output *output, const struct result *result, bool is_script);
void debug_write_json(struct output *output, const struct result *result);

/* The text of breakpoints and threads. */
void debug_write_place(struct output *output, const struct debugger_place *place);
void debug_write_thread(struct output *output, const struct debugger_thread *thread);
void debug_write_breakpoint(struct output *output, const struct breakpoint *breakpoint);
void debug_write_groups(struct output *output, const struct result *result);
void debug_write_locks(struct output *output, const struct result *result);
