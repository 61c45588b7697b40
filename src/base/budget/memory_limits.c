/* The allocator asks here, so nothing here calls it. */
#include "base/budget/memory_limits.h"

#include "base/cstring.h"
#include "base/macros.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LEAST_KERNEL_BYTES = 8 << 20
};

static const uint64_t UNLIMITED = UINT64_C(1) << 62; /* Version 1 writes "none" as a number above this. */

static uint64_t bytes_of(const char *text, const char *key) {
    return kernel_text_number(text, key, 0);
}

static bool read_machine(struct memory_limit *out) {
    char text[KERNEL_TEXT_BYTES];
    kernel_text_read(AT_FDCWD, "/proc/meminfo", text);
    /* MemAvailable came with Linux 3.14. */
    uint64_t sum = bytes_of(text, "MemFree") + bytes_of(text, "Active(file)") + bytes_of(text, "Inactive(file)");
    *out = (struct memory_limit){.size = bytes_of(text, "MemTotal"),
                                 .room = kernel_text_number(text, "MemAvailable", sum),
                                 .unwritten = bytes_of(text, "Dirty") + bytes_of(text, "Writeback"),
                                 .swap_room = bytes_of(text, "SwapFree")};
    return out->size;
}

/* The usage is read on both sides, so that cache which comes or goes meanwhile does not count as taken. */
static uint64_t read_usage(int folder, const char *name, char statistics[KERNEL_TEXT_BYTES]) {
    uint64_t before = kernel_number_read(folder, name, 0);
    kernel_text_read(folder, "memory.stat", statistics);
    uint64_t after = kernel_number_read(folder, name, 0);
    return MIN_OF(before, after);
}

/* Lowers `out->swap_room` to what the cgroup allows. Returns false if it has no limit. */
static bool read_version_2(int folder, UNUSED bool is_top, struct memory_limit *out) {
    if (out->swap_room) {
        uint64_t swap = kernel_number_read(folder, "memory.swap.max", UNLIMITED),
                 swapped = kernel_number_read(folder, "memory.swap.current", 0);
        out->swap_room = MIN_OF(out->swap_room, LESS_BY(swap, swapped));
    }
    /* Above memory.high nobody is killed, but everybody crawls. */
    uint64_t most = kernel_number_read(folder, "memory.max", UNLIMITED),
             high = kernel_number_read(folder, "memory.high", UNLIMITED);
    out->size = MIN_OF(most, high);
    if (out->size >= UNLIMITED)
        return false;
    char text[KERNEL_TEXT_BYTES];
    uint64_t usage = read_usage(folder, "memory.current", text);
    uint64_t cache =
        bytes_of(text, "active_file") + bytes_of(text, "inactive_file") + bytes_of(text, "slab_reclaimable");
    out->charged = usage;
    out->room = LESS_BY(out->size + MIN_OF(cache, usage), usage);
    out->unwritten = bytes_of(text, "file_dirty") + bytes_of(text, "file_writeback");
    return true;
}

static bool read_version_1(int folder, bool is_top, struct memory_limit *out) {
    out->size = kernel_number_read(folder, "memory.limit_in_bytes", UNLIMITED);
    if (out->size >= UNLIMITED && !is_top)
        return false;
    char text[KERNEL_TEXT_BYTES];
    uint64_t usage = read_usage(folder, "memory.usage_in_bytes", text);
    /* The least limit of the ancestors, which a container does not see. */
    uint64_t inherited = kernel_text_number(text, "hierarchical_memory_limit", UNLIMITED);
    out->size = MIN_OF(out->size, inherited);
    if (out->size >= UNLIMITED)
        return false;
    /* Version 1 does not say how much of the kernel's memory is cached names and inodes. A large amount mostly is. */
    uint64_t kernel = kernel_number_read(folder, "memory.kmem.usage_in_bytes", 0),
             page_tables_and_stacks = LEAST_KERNEL_BYTES + bytes_of(text, "total_rss") / 128;
    uint64_t cache = bytes_of(text, "total_active_file") + bytes_of(text, "total_inactive_file") +
                     LESS_BY(kernel, page_tables_and_stacks) / 2;
    out->charged = usage;
    out->room = LESS_BY(out->size + MIN_OF(cache, usage), usage);
    out->unwritten = bytes_of(text, "total_dirty") + bytes_of(text, "total_writeback");
    if (out->swap_room) {
        uint64_t with_swap = kernel_text_number(text, "hierarchical_memsw_limit", UNLIMITED),
                 taken = out->size + bytes_of(text, "total_swap");
        out->swap_room =
            kernel_number_read(folder, "memory.swappiness", 0) ? MIN_OF(out->swap_room, LESS_BY(with_swap, taken)) : 0;
    }
    return true;
}

struct descent {
    bool (*read_one)(int folder, bool is_top, struct memory_limit *out);
    uint64_t swap_room;
    struct memory_limit *limits;
    size_t count;
};

static void add_cgroup(void *context, int folder, bool is_top) {
    struct descent *descent = context;
    struct memory_limit limit = {.is_cgroup = true, .swap_room = descent->swap_room};
    if (descent->count < MOST_MEMORY_LIMITS && descent->read_one(folder, is_top, &limit))
        descent->limits[descent->count++] = limit;
    descent->swap_room = limit.swap_room;
}

/* From the top down, as a limit on swap holds for all below it. */
static size_t add_cgroups(const struct cgroup *cgroup, struct descent descent) {
    size_t first = descent.count;
    cgroup_visit(cgroup, add_cgroup, &descent);
    for (size_t i = first; i < descent.count; i++)
        descent.limits[i].swap_room = descent.swap_room;
    return descent.count;
}

size_t memory_limits_read_in(const struct cgroups *cgroups, struct memory_limit out[MOST_MEMORY_LIMITS]) {
    size_t count = read_machine(out);
    uint64_t swap_room = out->swap_room;
    count = add_cgroups(&cgroups->version_1, (struct descent){read_version_1, swap_room, out, count});
    return add_cgroups(&cgroups->version_2, (struct descent){read_version_2, swap_room, out, count});
}

static struct cgroups own_cgroups;

static void find_own_cgroups(void) {
    cgroups_find(0, "memory", &own_cgroups);
}

size_t memory_limits_read(struct memory_limit out[MOST_MEMORY_LIMITS]) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_cgroups);
    return memory_limits_read_in(&own_cgroups, out);
}

struct process_memory process_memory_read(int pid) {
    char path[32] = "/proc/self/status", text[KERNEL_TEXT_BYTES];
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/status", pid);
    kernel_text_read(AT_FDCWD, path, text);
    struct process_memory memory = {kernel_text_number(text, "RssAnon", UNLIMITED), bytes_of(text, "RssShmem"),
                                    bytes_of(text, "VmSwap")};
    if (memory.private_bytes == UNLIMITED) {
        /* Before Linux 4.5 only statm tells private pages from the others. */
        memcpy(strrchr(path, '/'), "/statm", sizeof "/statm");
        kernel_text_read(AT_FDCWD, path, text);
        char *rest = text + strcspn(text, " ");
        uint64_t resident = strtoull(rest, &rest, 10), shared = strtoull(rest, NULL, 10);
        memory.private_bytes = LESS_BY(resident, shared) * getpagesize();
    }
    return memory;
}
