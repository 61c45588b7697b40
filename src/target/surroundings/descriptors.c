/* The table of descriptors, by its links in /proc. They are read and never followed: the file may be on a hung mount.
 */
#include "base/cstring.h"
#include "target/procfs.h"
#include "target/surroundings/private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char *read_details(pid_t live_thread, int64_t number, struct buffer *text) {
    char name[32];
    snprintf(name, sizeof name, "fdinfo/%d", (int)number);
    return procfs_read(live_thread, name, text) ? buffer_string(text) : "";
}

void descriptor_read_access(pid_t live_thread, struct open_file *file) {
    struct buffer text = {0};
    const char *flags = strstr(read_details(live_thread, file->number, &text), "flags:");
    file->access = flags ? strtoll(flags + strlen("flags:"), NULL, 8) & O_ACCMODE : NOT_TOLD;
    buffer_free(&text);
}

bool descriptors_read(pid_t process, pid_t live_thread, const struct map *paths, struct surroundings *out) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/fd", live_thread);
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT && paths;
    bool is_allowed = true;
    for (struct dirent *entry; is_allowed && (entry = readdir(folder));) {
        ssize_t length = readlinkat(dirfd(folder), entry->d_name, path, sizeof path - 1);
        is_allowed = length >= 0 || errno != EACCES;
        path[MAX_OF(length, 0)] = '\0';
        if (length <= 0 || (paths && !map_get(paths, hash_of_text(path))))
            continue;
        struct open_file file = {process, atoi(entry->d_name), 0, NOT_TOLD, arena_copy_string(&out->texts, path)};
        if (open_file_is_pipe(&file) || open_file_is_socket(&file))
            file.inode = strtoll(strchr(path, '[') + 1, NULL, 10);
        if (open_file_is_pipe(&file) || (paths && !file.inode))
            descriptor_read_access(live_thread, &file);
        VECTOR_PUSH(&out->files, file);
    }
    closedir(folder);
    return is_allowed;
}

void descriptors_read_watched(pid_t live_thread, struct surroundings *out) {
    struct buffer text = {0};
    VECTOR_EACH (file, &out->files) {
        if (!string_equals(file->path, "anon_inode:[eventpoll]"))
            continue;
        for (const char *line = read_details(live_thread, file->number, &text); (line = strchr(line, '\n'));) {
            if (string_starts_with(++line, "tfd:"))
                VECTOR_PUSH(&out->watched, {strtoll(line + strlen("tfd:"), NULL, 10), file->number});
        }
    }
    buffer_free(&text);
}
