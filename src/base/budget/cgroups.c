#include "base/budget/cgroups.h"

#include "base/budget/mounts.h"
#include "base/cstring.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool kernel_text_read(int folder, const char *name, char text[KERNEL_TEXT_BYTES]) {
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    for (ssize_t got; file >= 0 && (got = read(file, text + length, KERNEL_TEXT_BYTES - 1 - length)) > 0;)
        length += got;
    text[length] = '\0';
    if (file >= 0)
        close(file);
    return length;
}

uint64_t kernel_number_read(int folder, const char *name, uint64_t otherwise) {
    char text[KERNEL_TEXT_BYTES];
    return kernel_text_read(folder, name, text) && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : otherwise;
}

uint64_t kernel_text_number(const char *text, const char *key, uint64_t otherwise) {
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

struct search {
    const char *controller;
    char memberships[KERNEL_TEXT_BYTES]; /* Lines such as "4:memory:/docker/1f" for v1, and "0::/app.slice" for v2. */
    char root[32];                       /* Under which the mounts that are being visited show. */
    struct cgroups *found;
};

static bool lists(const char *list, size_t length, const char *controller) {
    for (const char *end = list + length; list < end; list += strcspn(list, ",:") + 1) {
        if (string_starts_with(list, controller) && strcspn(list, ",:") == strlen(controller))
            return true;
    }
    return false;
}

static void place_in_mount(struct cgroup *cgroup, const char *root, const struct mount *mount, const char *path,
                           size_t length) {
    size_t hidden = string_equals(mount->root, "/") ? 0 : strlen(mount->root);
    if (hidden > length || strncmp(path, mount->root, hidden) != 0 || (hidden < length && path[hidden] != '/') ||
        string_starts_with(path + hidden, "/.."))
        return;
    length -= length > hidden && path[length - 1] == '/';
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%.*s", root, mount->point, (int)(length - hidden), path + hidden);
    /* Of several mounts the last may cover the others, or be covered itself. */
    if (access(folder, F_OK) == 0) {
        memcpy(cgroup->folder, folder, sizeof folder);
        cgroup->top_length = strlen(root) + strlen(mount->point);
    }
}

static void consider_mount(void *context, const struct mount *mount) {
    struct search *search = context;
    bool is_2 = string_equals(mount->type, "cgroup2");
    if (!is_2 &&
        !(string_equals(mount->type, "cgroup") && lists(mount->options, strlen(mount->options), search->controller)))
        return;
    for (const char *line = search->memberships, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *controllers = memchr(line, ':', end - line);
        const char *path = controllers ? memchr(controllers + 1, ':', end - controllers) : NULL;
        if (path &&
            (is_2 ? path == controllers + 1 : lists(controllers + 1, path - controllers - 1, search->controller)))
            place_in_mount(is_2 ? &search->found->version_2 : &search->found->version_1, search->root, mount, path + 1,
                           end - path - 1);
    }
}

static bool has_any(const struct cgroups *cgroups) {
    return *cgroups->version_1.folder || *cgroups->version_2.folder;
}

bool cgroups_find(int pid, const char *controller, struct cgroups *out) {
    struct search search = {.controller = controller, .found = out};
    *out->version_1.folder = *out->version_2.folder = '\0';
    char path[32] = "/proc/self/cgroup";
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/cgroup", pid);
    if (!kernel_text_read(AT_FDCWD, path, search.memberships))
        return false;
    mounts_visit(consider_mount, &search);
    if (pid && !has_any(out)) {
        /* From a container beside the process, its cgroup shows only in its own mounts. */
        snprintf(search.root, sizeof search.root, "/proc/%d/root", pid);
        mounts_visit_of(pid, consider_mount, &search);
    }
    return has_any(out);
}

void cgroup_visit(const struct cgroup *cgroup, void (*visit)(void *context, int folder, bool is_top), void *context) {
    char path[PATH_MAX];
    for (size_t end = cgroup->top_length; *cgroup->folder; end += 1 + strcspn(cgroup->folder + end + 1, "/")) {
        memcpy(path, cgroup->folder, end);
        path[end] = '\0';
        int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (folder >= 0) {
            visit(context, folder, end == cgroup->top_length);
            close(folder);
        }
        if (!cgroup->folder[end])
            break;
    }
}
