/* A process that does nothing but hold descriptors, in a session of its own. */
#pragma once

#include <sys/types.h>

/*
 * It lives until nobody can write to the pipe whose reading end is `pipe`. A `terminal`, unless that is NULL, becomes
 * its controlling one. Gives -1 with errno set on failure.
 */
pid_t keeper_start(int pipe, const char *terminal);
/* Close the pipe first. Does nothing for 0 or -1. */
void keeper_await(pid_t keeper);
