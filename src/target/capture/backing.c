/* Opening what a process has mapped. Reading that, and not the mapping, faults nothing into the process. */
#include "base/cstring.h"
#include "target/capture/plan.h"
#include "target/procfs.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MOST_OPEN_FILES = 512,
    COMPARED_PAGES = 4
};

/* Looks before it opens, as opening a device can have effects. */
static bool try_open(struct backing *backing, int folder, const char *path, bool must_match_device) {
    struct stat status;
    if (fstatat(folder, path, &status, 0) != 0 || !S_ISREG(status.st_mode) || status.st_ino != backing->inode ||
        (must_match_device && status.st_dev != backing->device))
        return false;
    backing->descriptor = openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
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

/*
 * An overlay file system copies a file when it is first written to. The copy keeps the name and the inode's number,
 * while the process keeps the pages of the original.
 */
static bool matches_mapping(const struct capture *capture, const struct backing *backing,
                            const struct mapping *mapping) {
    size_t count = MIN_OF((mapping->end - mapping->start) / PAGE_BYTES, COMPARED_PAGES);
    uint8_t uses[COMPARED_PAGES];
    capture_read_page_uses(capture, mapping->start, count, uses);
    for (size_t i = 0; i < count; i++) {
        uint8_t mapped[PAGE_BYTES], in_file[PAGE_BYTES] = {0};
        struct iovec page = {(void *)(mapping->start + i * PAGE_BYTES), PAGE_BYTES};
        if (uses[i] == PAGE_PRIVATE || uses[i] == PAGE_BORROWED ||
            process_vm_readv(capture->target->pid, &(struct iovec){mapped, PAGE_BYTES}, 1, &page, 1, 0) != PAGE_BYTES)
            continue;
        if (pread(backing->descriptor, in_file, PAGE_BYTES, (off_t)(mapping->file_offset + i * PAGE_BYTES)) < 0 ||
            memcmp(mapped, in_file, PAGE_BYTES) != 0)
            return false;
    }
    return true;
}

bool backing_refresh(struct backing *backing) {
    struct stat status;
    if (backing->descriptor < 0)
        return false;
    if (fstat(backing->descriptor, &status) != 0) {
        close(backing->descriptor);
        backing->descriptor = -1;
        return true;
    }
    bool has_changed = backing->size != (uint64_t)status.st_size || backing->modified.tv_sec != status.st_mtim.tv_sec ||
                       backing->modified.tv_nsec != status.st_mtim.tv_nsec;
    backing->size = status.st_size;
    backing->modified = status.st_mtim;
    return has_changed;
}

struct backing *backing_find(struct capture *capture, const struct segment *segment) {
    const struct mapping *mapping = &segment->mapping;
    uint64_t key = hash_word(segment->device) ^ segment->inode ^ (uint64_t)mapping->is_shared << 63;
    struct backing *backing = map_get(&capture->backing_by_identity, key);
    if (backing && backing->device == segment->device && backing->inode == segment->inode)
        return backing;
    backing = ARENA_NEW(&capture->arena, struct backing);
    *backing = (struct backing){.device = segment->device, .inode = segment->inode, .descriptor = -1};
    map_put(&capture->backing_by_identity, key, backing);
    VECTOR_PUSH(&capture->backings, backing);
    if (capture->open_backings >= MOST_OPEN_FILES || !open_backing(capture, backing, mapping))
        return backing;
    if (!mapping->is_shared && !matches_mapping(capture, backing, mapping)) {
        close(backing->descriptor);
        backing->descriptor = -1;
        return backing;
    }
    char magic[SELFMAG];
    capture->open_backings++;
    backing->is_elf = !mapping->is_shared && pread(backing->descriptor, magic, SELFMAG, 0) == SELFMAG &&
                      memcmp(magic, ELFMAG, SELFMAG) == 0;
    backing_refresh(backing);
    return backing;
}

bool backing_is_on_disk(struct capture *capture, const struct backing *backing) {
    static const char *const in_memory[] = {" - tmpfs ", " - devtmpfs ", " - ramfs ", " - rootfs ", " - hugetlbfs "};
    if (major(backing->device))
        return true;
    /* The kernel's own mounts, for memfd and the like, are not listed. Nor is any if the list cannot be read. */
    struct buffer mounts = {0};
    procfs_read(capture->target->pid, "mountinfo", &mounts);
    char *line = strstr(buffer_string(&mounts), arena_printf(&capture->arena, " 0:%u /", minor(backing->device)));
    bool is_on_disk = line;
    if (line)
        line[strcspn(line, "\n")] = 0;
    for (size_t i = 0; is_on_disk && i < COUNT_OF(in_memory); i++)
        is_on_disk = !strstr(line, in_memory[i]);
    buffer_free(&mounts);
    return is_on_disk;
}
