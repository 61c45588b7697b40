/* Finding where the agent of a running process listens, from /proc alone. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends an address that holds within the process's network namespace. `pid` is its id in decimal. */
struct error *launch_find_address(const char *pid, struct buffer *address);
