/* The file systems that this process sees. */
#pragma once

#include <stdbool.h>

struct mount {
    const char *root; /* The folder of the file system that shows at `point`. */
    const char *point;
    const char *type;
    const char *options; /* The file system's own, between commas. */
};

/* The texts last for the call. Visits nothing where /proc is missing. */
void mounts_visit(void (*visit)(void *context, const struct mount *mount), void *context);
/* The same for those that another process sees. 0 names the caller. */
void mounts_visit_of(int pid, void (*visit)(void *context, const struct mount *mount), void *context);

/* Whether the file's pages stay in memory for want of a disk, as on a tmpfs. */
bool file_is_in_memory(int descriptor);
