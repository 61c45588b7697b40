/* What the kernel tells of the memory of this process, of its cgroups (v1 and v2) and of the machine. */
#pragma once

#include "base/budget/cgroups.h"

enum {
    MOST_MEMORY_LIMITS = 16
};

/* In bytes. */
struct memory_limit {
    bool is_cgroup; /* Or else the machine. */
    uint64_t size;
    uint64_t room;      /* Free, or page cache that the kernel can take back. Files on a tmpfs are neither. */
    uint64_t unwritten; /* The part of `room` that must reach a disk first. */
    uint64_t swap_room;
    uint64_t charged; /* To a cgroup, with its page cache. */
};

/*
 * The machine and each cgroup that limits this process, as they are now. Returns their number, which is 0 without
 * /proc. Safe from any thread, and after the first call from a signal handler.
 */
size_t memory_limits_read(struct memory_limit out[MOST_MEMORY_LIMITS]);
/* The same for the cgroups of any process. */
size_t memory_limits_read_in(const struct cgroups *cgroups, struct memory_limit out[MOST_MEMORY_LIMITS]);

/* What a process holds that only swap could take from it. 0 names the caller. As safe as the above. */
struct process_memory {
    uint64_t private_bytes, shared_bytes, swapped_bytes;
};

struct process_memory process_memory_read(int pid);
