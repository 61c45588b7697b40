#include "base/budget/mounts.h"

#include <linux/magic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

/* The kernel writes a space, tab, newline or backslash as a backslash and three octal digits. */
static const char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return text;
}

static char *word_after(char **rest, int skipped) {
    while (skipped--)
        strsep(rest, " ");
    return strsep(rest, " \n");
}

/* A line such as "36 35 0:30 /app /sys/fs/cgroup/memory rw shared:1 - cgroup cgroup rw,memory". */
static bool parse(char *line, struct mount *out) {
    char *root = word_after(&line, 3), *point = word_after(&line, 0);
    line = line ? strstr(line, " - ") : NULL;
    char *type = word_after(&line, 2), *options = word_after(&line, 1);
    if (options)
        *out = (struct mount){unescape(root), unescape(point), type, options};
    return options;
}

void mounts_visit(void (*visit)(void *context, const struct mount *mount), void *context) {
    mounts_visit_of(0, visit, context);
}

void mounts_visit_of(int pid, void (*visit)(void *context, const struct mount *mount), void *context) {
    char path[32] = "/proc/self/mountinfo";
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/mountinfo", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    struct mount mount;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (parse(line, &mount))
            visit(context, &mount);
    }
    free(line);
    fclose(file);
}

bool file_is_in_memory(int descriptor) {
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return false;
    uint32_t type = system.f_type;
    return type == TMPFS_MAGIC || type == RAMFS_MAGIC || type == HUGETLBFS_MAGIC;
}
