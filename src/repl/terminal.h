/* Commands from a terminal, with line editing, history and completion. One thread uses it. */
#pragma once

#include "repl/state.h"

struct error *terminal_converse(struct repl *repl) MUST_USE;
/* Before output: takes away the line that is being edited. It comes back before the next wait. */
void terminal_make_room(struct terminal *terminal);
/* After the terminal has echoed a Ctrl-C. */
void terminal_end_line(struct terminal *terminal);
