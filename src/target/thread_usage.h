/* What the kernel has counted for each thread of a target. */
#pragma once

#include "base/map.h"
#include "target/target.h"

struct thread_usage {
    double cpu_seconds, age_seconds; /* Negative where not known. */
    int nice;
    bool has_nice;
};

/*
 * Maps the ids of target->threads to their `struct thread_usage`, in the arena. A process is asked now, so
 * call this right after its pause and not in it; threads that have ended since are left out. A core knows only the CPU
 * time, and only if the kernel wrote it.
 */
void thread_usage_read(struct target *target, struct arena *arena, struct map *by_id);
