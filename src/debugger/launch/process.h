/*
 * Finding where the agent of a running process listens, from /proc alone. It connects to nothing, and does not disturb
 * the process.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends an address that holds within the process's namespaces. `pid` is its id in decimal. */
struct error *launch_find_address(const char *pid, struct buffer *address);
/* An O_PATH descriptor of the file that the process means by this path, or -1 with errno set. */
int launch_locate_file(const char *pid, const char *path);
