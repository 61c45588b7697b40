/* Waits for what lies outside the JVM: a socket's peer, a name server, a pipe, a child process, a file or its lock. */
#pragma once

#include "analysis/waits/source.h"

void outside_read(struct wait_reader *reader);
/* Follows the permits of a semaphore that has no holder to the asynchronous calls whose callbacks release them. */
void permits_read(struct wait_reader *reader);
