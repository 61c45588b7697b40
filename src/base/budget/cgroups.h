/* Finding the cgroups of a process (v1 and v2), and reading their small files. Nothing here calls the allocator. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KERNEL_TEXT_BYTES = 8192
};

/* A process's cgroup in one hierarchy. */
struct cgroup {
    char folder[PATH_MAX]; /* Empty if it is not mounted. */
    size_t top_length;     /* Of the mount point, above which no ancestor shows. */
};

struct cgroups {
    struct cgroup version_1, version_2;
};

/* Those that may have a controller such as "memory". 0 names the caller. Returns false if neither can be found. */
bool cgroups_find(int pid, const char *controller, struct cgroups *out);
/* Calls `visit` with the open folder of each ancestor from the top down, and then with the cgroup's own. */
void cgroup_visit(const struct cgroup *cgroup, void (*visit)(void *context, int folder, bool is_top), void *context);

/* The text is empty if the file cannot be read. */
bool kernel_text_read(int folder, const char *name, char text[KERNEL_TEXT_BYTES]);
/* Of a file that holds one number. */
uint64_t kernel_number_read(int folder, const char *name, uint64_t otherwise);
/* From a line such as "shmem 4096", or in bytes from one such as "MemTotal: 16 kB". */
uint64_t kernel_text_number(const char *text, const char *key, uint64_t otherwise);
