/* What the kernel allows a process, and how much of that is taken. Of several cgroups, the tightest counts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Any number below can be unknown: all are in a core that is no capture. A limit can also be none. */
#define LIMIT_UNKNOWN UINT64_MAX
#define LIMIT_NONE (UINT64_MAX - 1)

/* The names are also those in a capture's note. Sizes are in bytes. */
#define PROCESS_LIMITS(X)                                                                                              \
    X(machine_memory)                                                                                                  \
    X(machine_memory_available)                                                                                        \
    X(memory_limit)   /* Of the cgroup that has the least room left. */                                                \
    X(memory_used)    /* There, without the page cache that the kernel can take back. */                               \
    X(memory_charged) /* With it. */                                                                                   \
    X(memory_kills)   /* Processes of the process's own cgroup that the OOM killer has ended. */                       \
    X(cpu_quota_us)   /* In each period. */                                                                            \
    X(cpu_period_us)                                                                                                   \
    X(cpu_periods) /* Those in which the cgroup ran, in all its life. */                                               \
    X(cpu_throttled_periods)                                                                                           \
    X(cpu_throttled_us)                                                                                                \
    X(task_limit) /* Of the cgroup, on processes and threads. */                                                       \
    X(tasks)                                                                                                           \
    X(task_refusals)                                                                                                   \
    X(descriptor_limit) /* The rest are soft resource limits, unless they say otherwise. */                            \
    X(descriptor_hard_limit)                                                                                           \
    X(user_task_limit)                                                                                                 \
    X(address_space_limit)                                                                                             \
    X(mapping_limit) /* vm.max_map_count */

struct process_limits {
#define DECLARE_LIMIT(name) uint64_t name;
    PROCESS_LIMITS(DECLARE_LIMIT)
#undef DECLARE_LIMIT
};

/* Whether it is a number: neither unknown nor none. */
static inline bool limit_is_set(uint64_t limit) {
    return limit < LIMIT_NONE;
}
