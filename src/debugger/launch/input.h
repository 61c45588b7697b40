/*
 * The standard input of a launched program that shares our terminal. It is a pseudo-terminal, so System.console()
 * works, and a thread that still waits for input at a stop cannot take the user's commands.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <termios.h>

struct program_input;

/* `lifeline` is as keeper_start() takes it. Close the input on failure too. */
struct error *program_input_open(int lifeline, struct program_input **opened);
/* A program that runs on then reads the end of its input. Close the lifeline first. Takes NULL. */
void program_input_close(struct program_input *input, bool runs_on);

/* What the program is to open as its standard input. */
const char *program_input_device(const struct program_input *input);
/* Which of ECHO and ICANON the program wants. It turns them off for a password, or to read single keys. */
tcflag_t program_input_modes(const struct program_input *input);
/* Hands over as much of `typed` as there is room for, and removes that from it. */
void program_input_give(struct program_input *input, struct buffer *typed);
/* As Ctrl-D does. */
void program_input_give_end(struct program_input *input);
/* Puts what the program has not read back at the start of `typed`. */
void program_input_take_back(struct program_input *input, struct buffer *typed);
