/*
 * Commands from standard input that is no terminal. It reads on until the input or the session ends, and waits for the
 * stop after each command that runs the program.
 */
#pragma once

#include "repl/state.h"

struct error *script_run(struct repl *repl) MUST_USE;
