/*
 * The file is written without a name where the file system can do that, so that nothing stays behind however jloupe
 * ends. Elsewhere it has a temporary name, which a signal handler removes.
 */
#include "base/output/output_file.h"

#include "base/budget/budget.h"
#include "base/budget/mounts.h"
#include "base/budget/paced_write.h"
#include "base/cstring.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct output_file *volatile file_to_remove;

static void remove_unfinished(void) {
    const struct output_file *file = file_to_remove;
    if (file)
        unlinkat(file->folder, file->temporary_name, 0);
}

static void remove_and_end(int signal_number) {
    remove_unfinished();
    raise(signal_number);
}

static void choose_temporary_name(struct output_file *file) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGABRT, SIGBUS, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction earlier;
        if (sigaction(endings[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(endings[i], &(struct sigaction){.sa_handler = remove_and_end, .sa_flags = SA_RESETHAND}, NULL);
    }
    static bool is_registered;
    if (!is_registered)
        is_registered = at_quick_exit(remove_unfinished) == 0;
    unsigned long long number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        number = getpid();
    snprintf(file->temporary_name, sizeof file->temporary_name, ".jloupe-%016llx", number);
    file_to_remove = file;
}

static struct error *write_error(const char *path) {
    switch (errno) {
    case EEXIST:
        return error_new(ERROR_FAILED, "%s exists already; choose another name, or replace it with --force", path);
    case ENOENT:
    case ENOTDIR:
        return error_new(ERROR_NOT_FOUND, "cannot write %s, as its folder does not exist; create that first", path);
    case EACCES:
    case EPERM:
    case EROFS:
        return error_new(ERROR_PERMISSION, "cannot write %s: %s; choose another folder", path, strerror(errno));
    case ENOSPC:
    case EDQUOT:
        return error_new(ERROR_FAILED, "no room for %s; free some space, or write to another disk", path);
    case ENOMEM:
        return error_new(ERROR_FAILED,
                         "%s would be kept in memory, and take more of it than the JVM can spare; write to a disk, or "
                         "raise the memory limit",
                         path);
    case EFBIG:
        return error_new(ERROR_FAILED, "%s would be too large; raise `ulimit -f`, or write to another disk", path);
    default:
        return error_from_errno("cannot write %s", path);
    }
}

static struct error *check_name(int folder, const char *path, bool force) {
    const char *name = path_last_part(path);
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) != 0)
        return errno == ENOENT ? NULL : write_error(path);
    /* Not even with --force: the new file would take the place of a device such as /dev/null. */
    if (!S_ISREG(status.st_mode))
        return error_new(ERROR_FAILED, "%s is a %s; give the name of a plain file", path,
                         S_ISDIR(status.st_mode)   ? "folder"
                         : S_ISLNK(status.st_mode) ? "symbolic link"
                                                   : "pipe or device");
    errno = EEXIST;
    return force ? NULL : write_error(path);
}

struct error *output_file_open_in(struct output_file *file, int folder, const char *path, bool force) {
    *file = (struct output_file){.descriptor = -1};
    TRY(check_name(folder, path, force));
    signal(SIGXFSZ, SIG_IGN); /* A write beyond `ulimit -f` then fails like any other. */
    *file = (struct output_file){-1, path, fcntl(folder, F_DUPFD_CLOEXEC, 0), force, ""};
    /* Only through /proc can a file without a name be given one. */
    if (access("/proc/self/fd", F_OK) == 0)
        file->descriptor = openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file->descriptor < 0) {
        choose_temporary_name(file);
        file->descriptor = openat(folder, file->temporary_name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    }
    if (file->descriptor >= 0 && file->folder >= 0)
        return NULL;
    struct error *error = write_error(path);
    output_file_discard(file);
    return error;
}

static bool are_one_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

struct error *output_file_spare(const char *path, const char *target) {
    if (target[strspn(target, "0123456789")] && are_one_file(path, target))
        return error_new(ERROR_USAGE, "%s is the target, which would be lost; choose another name", path);
    return NULL;
}

struct error *output_file_open(struct output_file *file, const char *path, bool force, const char *target) {
    *file = (struct output_file){.descriptor = -1};
    if (!*path || string_equals(path, "-"))
        return error_new(ERROR_USAGE, "the output needs the name of a file, and cannot go to standard output");
    TRY(output_file_spare(path, target));
    char *folder_path = memory_copy_string(path);
    folder_path[path_last_part(path) - path] = '\0';
    int folder = open(*folder_path ? folder_path : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct error *error = folder < 0 ? write_error(path) : output_file_open_in(file, folder, path, force);
    free(folder_path);
    if (folder >= 0)
        close(folder);
    return error;
}

struct error *output_file_expect(const struct output_file *file, uint64_t least_size) {
    if (!file_is_in_memory(file->descriptor))
        return NULL;
    uint64_t allowed = budget_read().lasting;
    if (least_size <= allowed)
        return NULL;
    return error_new(
        ERROR_FAILED,
        "%s would be kept in memory, and take at least %llu MiB of it where the JVM can spare %llu MiB; write "
        "to a disk, or raise the memory limit",
        file->path, mebibytes(least_size), mebibytes(allowed));
}

struct error *output_file_write(struct output_file *file, const void *bytes, size_t size) {
    return paced_write_output(file->descriptor, bytes, size) ? NULL : write_error(file->path);
}

static bool link_as(const struct output_file *file, const char *name) {
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, source, file->folder, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool publish(struct output_file *file) {
    const char *name = path_last_part(file->path), *temporary = file->temporary_name;
    /* A network file system reports a full disk only when a descriptor is closed. */
    if (close(dup(file->descriptor)) != 0)
        return false;
    if (!*temporary) {
        if (link_as(file, name))
            return true;
        if (errno != EEXIST || !file->force)
            return false;
        choose_temporary_name(file);
        if (!link_as(file, temporary))
            return false;
    }
    if (file->force)
        return renameat(file->folder, temporary, file->folder, name) == 0;
    if (renameat2(file->folder, temporary, file->folder, name, RENAME_NOREPLACE) == 0)
        return true;
    return errno != EEXIST && linkat(file->folder, temporary, file->folder, name, 0) == 0;
}

struct error *output_file_commit(struct output_file *file) {
    paced_write_settle(file->descriptor);
    struct error *error = publish(file) ? NULL : write_error(file->path);
    output_file_discard(file);
    return error;
}

void output_file_discard(struct output_file *file) {
    if (!file->path)
        return;
    if (*file->temporary_name)
        unlinkat(file->folder, file->temporary_name, 0);
    file_to_remove = NULL;
    if (file->descriptor >= 0)
        close(file->descriptor);
    close(file->folder);
    *file = (struct output_file){.descriptor = -1};
}
