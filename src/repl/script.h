/* Commands from standard input that is no terminal. */
#pragma once

#include "repl/state.h"

struct error *script_run(struct repl *repl) MUST_USE;
