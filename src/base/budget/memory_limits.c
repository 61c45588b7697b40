/* The allocator asks here, so nothing here calls it. */
#include "base/budget/memory_limits.h"

#include "base/budget/mounts.h"
#include "base/cstring.h"
#include "base/macros.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TEXT_BYTES = 8192,
    LEAST_KERNEL_BYTES = 8 << 20
};

static const uint64_t UNLIMITED = UINT64_C(1) << 62; /* Version 1 writes "none" as a number above this. */

/* The process's own cgroup in one hierarchy. */
static struct hierarchy {
    char folder[PATH_MAX]; /* Empty if it is not mounted. */
    size_t top_length;     /* Of the mount point, above which no ancestor shows. */
} version_1, version_2;

static bool read_text(int folder, const char *name, char text[TEXT_BYTES]) {
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    for (ssize_t got; file >= 0 && (got = read(file, text + length, TEXT_BYTES - 1 - length)) > 0;)
        length += got;
    text[length] = '\0';
    if (file >= 0)
        close(file);
    return length;
}

static uint64_t read_number(int folder, const char *name, uint64_t otherwise) {
    char text[TEXT_BYTES];
    return read_text(folder, name, text) && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : otherwise;
}

/* From a line such as "shmem 4096" or "MemTotal: 16 kB". */
static uint64_t bytes_or(const char *text, const char *key, uint64_t otherwise) {
    for (const char *line = text; (line = strstr(line, key)); line++) {
        const char *after = line + strlen(key);
        if ((line == text || line[-1] == '\n') && (*after == ' ' || *after == ':')) {
            char *unit;
            uint64_t number = strtoull(after + 1, &unit, 10);
            return string_starts_with(unit, " kB") ? number * 1024 : number;
        }
    }
    return otherwise;
}

static uint64_t bytes_of(const char *text, const char *key) {
    return bytes_or(text, key, 0);
}

static bool lists_memory(const char *list, size_t length) {
    for (const char *end = list + length; list < end; list += strcspn(list, ",:") + 1) {
        if (string_starts_with(list, "memory") && strcspn(list, ",:") == strlen("memory"))
            return true;
    }
    return false;
}

static void place_in_mount(struct hierarchy *hierarchy, const struct mount *mount, const char *path, size_t length) {
    size_t hidden = string_equals(mount->root, "/") ? 0 : strlen(mount->root);
    if (hidden > length || strncmp(path, mount->root, hidden) != 0 || (hidden < length && path[hidden] != '/'))
        return;
    length -= length > hidden && path[length - 1] == '/';
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%.*s", mount->point, (int)(length - hidden), path + hidden);
    /* Of several mounts the last may cover the others, or be covered itself. */
    if (access(folder, F_OK) == 0) {
        memcpy(hierarchy->folder, folder, sizeof folder);
        hierarchy->top_length = strlen(mount->point);
    }
}

/* `memberships` has lines such as "4:memory:/docker/1f" for version 1, and "0::/app.slice" for version 2. */
static void consider_mount(void *memberships, const struct mount *mount) {
    bool is_2 = string_equals(mount->type, "cgroup2");
    if (!is_2 && !(string_equals(mount->type, "cgroup") && lists_memory(mount->options, strlen(mount->options))))
        return;
    for (const char *line = memberships, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *controllers = memchr(line, ':', end - line);
        const char *path = controllers ? memchr(controllers + 1, ':', end - controllers) : NULL;
        if (path && (is_2 ? path == controllers + 1 : lists_memory(controllers + 1, path - controllers - 1)))
            place_in_mount(is_2 ? &version_2 : &version_1, mount, path + 1, end - path - 1);
    }
}

static void find_cgroups(void) {
    char memberships[TEXT_BYTES];
    if (read_text(AT_FDCWD, "/proc/self/cgroup", memberships))
        mounts_visit(consider_mount, memberships);
}

static bool read_machine(struct memory_limit *out) {
    char text[TEXT_BYTES];
    read_text(AT_FDCWD, "/proc/meminfo", text);
    /* MemAvailable came with Linux 3.14. */
    uint64_t sum = bytes_of(text, "MemFree") + bytes_of(text, "Active(file)") + bytes_of(text, "Inactive(file)");
    *out = (struct memory_limit){.size = bytes_of(text, "MemTotal"),
                                 .room = bytes_or(text, "MemAvailable", sum),
                                 .unwritten = bytes_of(text, "Dirty") + bytes_of(text, "Writeback"),
                                 .swap_room = bytes_of(text, "SwapFree")};
    return out->size;
}

/* The usage is read on both sides, so that cache which comes or goes meanwhile does not count as taken. */
static uint64_t read_usage(int folder, const char *name, char statistics[TEXT_BYTES]) {
    uint64_t before = read_number(folder, name, 0);
    read_text(folder, "memory.stat", statistics);
    uint64_t after = read_number(folder, name, 0);
    return MIN_OF(before, after);
}

/* Lowers `out->swap_room` to what the cgroup allows. Returns false if it has no limit. */
static bool read_version_2(int folder, UNUSED bool is_top, struct memory_limit *out) {
    if (out->swap_room) {
        uint64_t swap = read_number(folder, "memory.swap.max", UNLIMITED),
                 swapped = read_number(folder, "memory.swap.current", 0);
        out->swap_room = MIN_OF(out->swap_room, LESS_BY(swap, swapped));
    }
    /* Above memory.high nobody is killed, but everybody crawls. */
    uint64_t most = read_number(folder, "memory.max", UNLIMITED), high = read_number(folder, "memory.high", UNLIMITED);
    out->size = MIN_OF(most, high);
    if (out->size >= UNLIMITED)
        return false;
    char text[TEXT_BYTES];
    uint64_t usage = read_usage(folder, "memory.current", text);
    uint64_t cache =
        bytes_of(text, "active_file") + bytes_of(text, "inactive_file") + bytes_of(text, "slab_reclaimable");
    out->room = LESS_BY(out->size + MIN_OF(cache, usage), usage);
    out->unwritten = bytes_of(text, "file_dirty") + bytes_of(text, "file_writeback");
    return true;
}

static bool read_version_1(int folder, bool is_top, struct memory_limit *out) {
    out->size = read_number(folder, "memory.limit_in_bytes", UNLIMITED);
    if (out->size >= UNLIMITED && !is_top)
        return false;
    char text[TEXT_BYTES];
    uint64_t usage = read_usage(folder, "memory.usage_in_bytes", text);
    /* The least limit of the ancestors, which a container does not see. */
    uint64_t inherited = bytes_or(text, "hierarchical_memory_limit", UNLIMITED);
    out->size = MIN_OF(out->size, inherited);
    if (out->size >= UNLIMITED)
        return false;
    /* Version 1 does not say how much of the kernel's memory is cached names and inodes. A large amount mostly is. */
    uint64_t kernel = read_number(folder, "memory.kmem.usage_in_bytes", 0),
             page_tables_and_stacks = LEAST_KERNEL_BYTES + bytes_of(text, "total_rss") / 128;
    uint64_t cache = bytes_of(text, "total_active_file") + bytes_of(text, "total_inactive_file") +
                     LESS_BY(kernel, page_tables_and_stacks) / 2;
    out->room = LESS_BY(out->size + MIN_OF(cache, usage), usage);
    out->unwritten = bytes_of(text, "total_dirty") + bytes_of(text, "total_writeback");
    if (out->swap_room) {
        uint64_t with_swap = bytes_or(text, "hierarchical_memsw_limit", UNLIMITED),
                 taken = out->size + bytes_of(text, "total_swap");
        out->swap_room =
            read_number(folder, "memory.swappiness", 0) ? MIN_OF(out->swap_room, LESS_BY(with_swap, taken)) : 0;
    }
    return true;
}

/* From the top down, as a limit on swap holds for all below it. */
static size_t add_cgroups(const struct hierarchy *hierarchy, bool (*read_one)(int, bool, struct memory_limit *),
                          uint64_t swap_room, struct memory_limit *out, size_t count) {
    char path[PATH_MAX];
    size_t first = count;
    for (size_t end = hierarchy->top_length; *hierarchy->folder; end += 1 + strcspn(hierarchy->folder + end + 1, "/")) {
        memcpy(path, hierarchy->folder, end);
        path[end] = '\0';
        int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        struct memory_limit limit = {.is_cgroup = true, .swap_room = swap_room};
        if (folder >= 0 && count < MOST_MEMORY_LIMITS && read_one(folder, end == hierarchy->top_length, &limit))
            out[count++] = limit;
        if (folder >= 0)
            close(folder);
        swap_room = limit.swap_room;
        if (!hierarchy->folder[end])
            break;
    }
    for (size_t i = first; i < count; i++)
        out[i].swap_room = swap_room;
    return count;
}

size_t memory_limits_read(struct memory_limit out[MOST_MEMORY_LIMITS]) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cgroups);
    size_t count = read_machine(out);
    uint64_t swap_room = out->swap_room;
    count = add_cgroups(&version_1, read_version_1, swap_room, out, count);
    return add_cgroups(&version_2, read_version_2, swap_room, out, count);
}

struct process_memory process_memory_read(int pid) {
    char path[32] = "/proc/self/status", text[TEXT_BYTES];
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/status", pid);
    read_text(AT_FDCWD, path, text);
    struct process_memory memory = {bytes_or(text, "RssAnon", UNLIMITED), bytes_of(text, "RssShmem"),
                                    bytes_of(text, "VmSwap")};
    if (memory.private_bytes == UNLIMITED) {
        /* Before Linux 4.5 only statm tells private pages from the others. */
        memcpy(strrchr(path, '/'), "/statm", sizeof "/statm");
        read_text(AT_FDCWD, path, text);
        char *rest = text + strcspn(text, " ");
        uint64_t resident = strtoull(rest, &rest, 10), shared = strtoull(rest, NULL, 10);
        memory.private_bytes = LESS_BY(resident, shared) * getpagesize();
    }
    return memory;
}
