/* A process's monotonic clock, by which a JVM schedules its tasks. */
#pragma once

#include "target/target.h"

/* In nanoseconds: now for a process, and at its making for a capture. 0 for any other core. */
int64_t target_read_monotonic(const struct target *target);
/* For facts.c. */
bool monotonic_describe(const struct target *process, struct buffer *out);
