/*
 * Noticing that a process has ended under its reader. What is read from then on is zeros, which look like damage. It
 * needs no pause.
 */
#pragma once

#include "target/target.h"

/* Whether a process has lost its memory, or is about to by SIGKILL. False for a core. */
bool target_has_ended(const struct target *target);
