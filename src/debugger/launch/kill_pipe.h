/*
 * Another process holds the reading end of a pipe that only we can write to. The kernel signals the owner of that end
 * when the last writer is gone, and here the signal is SIGKILL. Unlike PR_SET_PDEATHSIG, we can take that back.
 */
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>

/* `owner` is a process, or minus a process group. */
static inline bool kill_pipe_arm(int end, pid_t owner) {
    return !fcntl(end, F_SETOWN, owner) && !fcntl(end, F_SETSIG, SIGKILL) && !fcntl(end, F_SETFL, O_ASYNC);
}
