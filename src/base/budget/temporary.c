#include "base/budget/temporary.h"

#include "base/budget/budget.h"
#include "base/budget/mounts.h"
#include "base/cstring.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MOST_LEFT_ON_DISK = 256 << 20
};

/* An open file, and the room where it is. */
struct place {
    int descriptor; /* -1 if there is none. */
    uint64_t room;
    char folder[PATH_MAX];
};

struct search {
    struct temporary_size size;
    struct place best;
};

static char last_folder[PATH_MAX];

const char *temporary_folder(void) {
    return last_folder;
}

static const char *named_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : NULL;
}

/* Not /tmp, which is often kept in memory. */
static const char *first_folder(void) {
    return named_folder() ? named_folder() : "/var/tmp";
}

uint64_t temporary_disk_room(int descriptor) {
    struct statvfs disk;
    /* Some file systems do not tell their size. A write will. */
    if (fstatvfs(descriptor, &disk) != 0 || !disk.f_blocks)
        return UINT64_MAX;
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    return room - MIN_OF(room / 8, MOST_LEFT_ON_DISK);
}

/* On failure errno tells why. */
static bool open_place(struct place *place, const char *folder) {
    signal(SIGXFSZ, SIG_IGN); /* A write beyond `ulimit -f` then fails like any other. */
    snprintf(place->folder, sizeof place->folder, "%s", folder);
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/jloupe-XXXXXX", folder);
    if ((place->descriptor = mkostemp(path, O_CLOEXEC)) < 0)
        return false;
    unlink(path);
    place->room = temporary_disk_room(place->descriptor);
    return true;
}

static void close_place(struct place *place) {
    if (place->descriptor >= 0)
        close(place->descriptor);
    place->descriptor = -1;
}

static bool is_settled(const struct search *search) {
    return search->best.descriptor >= 0 && search->best.room >= search->size.most;
}

static void consider(struct search *search, const char *folder) {
    struct place place;
    if (!folder || is_settled(search) || !open_place(&place, folder))
        return;
    if (file_is_in_memory(place.descriptor) || place.room < search->size.least ||
        (search->best.descriptor >= 0 && place.room <= search->best.room)) {
        close_place(&place);
        return;
    }
    close_place(&search->best);
    search->best = place;
}

/* A container whose root is read-only may have a volume. Only local disks are tried, as a remote one may hang. */
static void consider_mount(void *search, const struct mount *mount) {
    static const char *const types[] = {"ext4", "ext3", "ext2", "xfs", "btrfs", "zfs", "f2fs", "overlay"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (string_equals(mount->type, types[i]) && !string_starts_with(mount->point, "/boot"))
            consider(search, mount->point);
    }
}

/* The first disk with room for the most, or else the roomiest with room for the least. */
static struct place find_disk(struct temporary_size size) {
    const char *folders[] = {first_folder(), "/var/tmp", "/tmp", getenv("HOME"), "."};
    struct search search = {size, {.descriptor = -1}};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        consider(&search, folders[i]);
    if (!is_settled(&search))
        mounts_visit(consider_mount, &search);
    return search.best;
}

int temporary_file_on_disk(struct temporary_size size) {
    return find_disk(size).descriptor;
}

static struct error *refusal(const char *content, struct temporary_size size, const struct place *first,
                             uint64_t memory) {
    if (file_is_in_memory(first->descriptor) && memory < first->room)
        return error_new(ERROR_FAILED,
                         "no room for %s, which takes at least %llu MiB: %s is kept in memory, of which only %llu MiB "
                         "can be taken without endangering the JVM, and no disk can take it; set TMPDIR to a folder on "
                         "a disk, or raise the memory limit",
                         content, mebibytes(size.least), first->folder, mebibytes(memory));
    return error_new(ERROR_FAILED,
                     "no room for %s, which takes at least %llu MiB: %s has %llu MiB to spare, and no other disk can "
                     "take it; free some space, or set TMPDIR to a folder with room",
                     content, mebibytes(size.least), first->folder, mebibytes(first->room));
}

struct error *temporary_file_create(const char *content, struct temporary_size size, int *descriptor) {
    struct place first, other = {.descriptor = -1};
    struct error *error = NULL;
    *descriptor = -1;
    if (!open_place(&first, first_folder())) {
        /* A wrong name is the user's to mend, but a read-only root is no reason to stop. */
        bool is_mistake = named_folder() && errno != EROFS && errno != ENOSPC;
        error = error_from_errno("set TMPDIR to a folder with room for %s; cannot create a file in %s", content,
                                 first_folder());
        if (is_mistake)
            return error;
        if ((other = find_disk(size)).descriptor < 0 && !open_place(&first, "/tmp") && !open_place(&first, "/dev/shm"))
            return error;
        error_free(error); /* Another folder stands in. */
        error = NULL;
    }
    if (first.descriptor >= 0) {
        struct budget budget = budget_read();
        bool is_memory = file_is_in_memory(first.descriptor);
        /* Half of the spare memory is for the tables that come with a copy. */
        if (size.most > first.room || (is_memory && size.most > budget.spare / 2))
            other = find_disk(size);
        if (other.descriptor < 0 && (size.least > first.room || (is_memory && size.least > budget.most)))
            error = refusal(content, size, &first, budget.most);
    }
    if (error || other.descriptor >= 0)
        close_place(&first);
    const struct place *chosen = other.descriptor >= 0 ? &other : &first;
    memcpy(last_folder, chosen->folder, sizeof last_folder);
    *descriptor = chosen->descriptor;
    LOG("%s, of %llu to %llu MiB, %s %s, which has room for %llu MiB", content, mebibytes(size.least),
        mebibytes(size.most), error ? "does not fit into" : "goes to", chosen->folder, mebibytes(chosen->room));
    return error;
}
