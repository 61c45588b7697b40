/* Opening what a process has mapped. Reading that, and not the mapping, faults nothing into the process. */
#include "base/cstring.h"
#include "target/capture/plan.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_OPEN_FILES = 512
};

/* Looks before it opens, as opening a device can have effects. */
static bool try_open(struct backing *backing, int folder, const char *path, bool must_match_device) {
    struct stat status;
    if (fstatat(folder, path, &status, 0) != 0 || !S_ISREG(status.st_mode) || status.st_ino != backing->inode ||
        (must_match_device && status.st_dev != backing->device))
        return false;
    backing->descriptor = openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    backing->size = status.st_size;
    return backing->descriptor >= 0;
}

/* ZGC keeps its heap open, and this way to it needs no privilege. */
static bool try_open_files(struct capture *capture, struct backing *backing) {
    DIR *folder = opendir(arena_printf(&capture->arena, "/proc/%d/fd", capture->target->pid));
    bool found = false;
    for (struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = try_open(backing, dirfd(folder), entry->d_name, true);
    if (folder)
        closedir(folder);
    return found;
}

static bool open_backing(struct capture *capture, struct backing *backing, const struct mapping *mapping) {
    pid_t pid = capture->target->pid;
    const char *link =
        arena_printf(&capture->arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start, mapping->end);
    /* Overlay file systems and btrfs give one device in the list of mappings, and another to stat(). */
    if (try_open(backing, AT_FDCWD, link, false))
        return true;
    if (string_ends_with(mapping->path, " (deleted)"))
        return mapping->is_shared && try_open_files(capture, backing);
    return try_open(backing, AT_FDCWD, arena_printf(&capture->arena, "/proc/%d/root%s", pid, mapping->path), false);
}

struct backing *backing_find(struct capture *capture, const struct mapping *mapping, uint64_t device, uint64_t inode) {
    uint64_t key = hash_word(device) ^ inode ^ (uint64_t)mapping->is_shared << 63;
    struct backing *backing = map_get(&capture->backing_by_identity, key);
    if (backing && backing->device == device && backing->inode == inode)
        return backing;
    backing = ARENA_NEW(&capture->arena, struct backing);
    *backing = (struct backing){.device = device, .inode = inode, .descriptor = -1};
    map_put(&capture->backing_by_identity, key, backing);
    VECTOR_PUSH(&capture->backings, backing);
    if (capture->open_backings < MOST_OPEN_FILES && open_backing(capture, backing, mapping)) {
        char magic[SELFMAG];
        capture->open_backings++;
        backing->is_elf = !mapping->is_shared && pread(backing->descriptor, magic, SELFMAG, 0) == SELFMAG &&
                          memcmp(magic, ELFMAG, SELFMAG) == 0;
    }
    return backing;
}
