/* The limits of a process as they are now, which needs no pause, or as a capture has kept them. */
#pragma once

#include "base/process_limits.h"
#include "target/target.h"

struct process_limits target_read_limits(const struct target *target);
/* For facts.c: lines such as "descriptor_limit 1024". */
bool limits_describe(const struct target *process, struct buffer *out);
