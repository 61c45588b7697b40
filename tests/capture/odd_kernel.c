/* Preloaded into jloupe, it stands in for the kernel, sandbox or accident that $ODD_KERNEL names. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static _Atomic pid_t paused_process; /* Known once its smaps has been read. */

static bool is_odd(const char *oddity) {
    const char *chosen = getenv("ODD_KERNEL");
    return chosen && strstr(chosen, oddity);
}

static uint64_t setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 0) : 0;
}

/* The path of an open file if it has that name, or else NULL. */
static const char *path_if_named(int descriptor, const char *name) {
    static _Thread_local char path[4096];
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path - 1);
    path[length > 0 ? length : 0] = 0;
    return *path == '/' && strcmp(strrchr(path, '/') + 1, name) == 0 ? path : NULL;
}

/* The process whose file of that name in /proc is open, or 0. */
static pid_t owner_of(int descriptor, const char *name) {
    const char *path = path_if_named(descriptor, name);
    return path ? atoi(path + strlen("/proc/")) : 0;
}

static uint64_t distort(uint64_t entry, uint64_t page) {
    const uint64_t present = UINT64_C(1) << 63, swapped = UINT64_C(1) << 62, page_shift_bits = UINT64_C(63) << 55;
    if (is_odd("blank-pagemap") || (is_odd("patchy-pagemap") && page % 3 == 0))
        return 0;
    if (is_odd("swapped") && entry & present)
        entry ^= present | swapped;
    return is_odd("old-pagemap") ? (entry & ~page_shift_bits) | UINT64_C(12) << 55 : entry;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset) {
    /* An overlay file system gives the new bytes of a file that was written to after it was mapped. */
    if (is_odd("copied-up") && path_if_named(descriptor, "libevict.so")) {
        memset(bytes, 1, size);
        return (ssize_t)size;
    }
    if (is_odd("rewritten") && paused_process && path_if_named(descriptor, "libevict.so"))
        futimens(descriptor, NULL);
    if (!owner_of(descriptor, "pagemap"))
        return syscall(SYS_pread64, descriptor, bytes, is_odd("short-reads") && size > 5000 ? 5000 : size, offset);
    if (is_odd("killed-early") && paused_process)
        kill(paused_process, SIGKILL);
    errno = EPERM;
    ssize_t got = is_odd("no-pagemap") ? -1 : syscall(SYS_pread64, descriptor, bytes, size, offset);
    uint64_t *entries = bytes;
    for (ssize_t i = 0; i < got / 8; i++)
        entries[i] = distort(entries[i], offset / 8 + i);
    return is_odd("short-reads") && got > 8 ? got / 16 * 8 : got;
}

ssize_t read(int descriptor, void *bytes, size_t size) {
    pid_t process = owner_of(descriptor, "smaps");
    if (process)
        paused_process = process;
    if (is_odd("killed-late") && paused_process && owner_of(descriptor, "status") == paused_process)
        kill(paused_process, SIGKILL);
    return process && is_odd("no-smaps") ? 0 : syscall(SYS_read, descriptor, bytes, size);
}

/* The page at $BAD_PAGE fails, as after an error of the swap device. jloupe reads one range at a time. */
ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count, const struct iovec *remote,
                         unsigned long remote_count, unsigned long flags) {
    struct iovec range = *remote;
    uint64_t bad = paused_process ? setting("BAD_PAGE") : 0, start = (uint64_t)range.iov_base;
    errno = EFAULT;
    if (bad && start - bad < (uint64_t)getpagesize())
        return -1;
    if (bad && bad - start < range.iov_len)
        range.iov_len = bad - start;
    return syscall(SYS_process_vm_readv, pid, local, local_count, &range, remote_count, flags);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    errno = ENOSPC;
    return is_odd("full-disk") && paused_process ? -1 : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

DIR *opendir(const char *path) {
    errno = EACCES;
    if (is_odd("no-descriptors") && strstr(path, "/fd"))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

ssize_t pread64(int descriptor, void *bytes, size_t size, off_t offset) __attribute__((alias("pread")));
ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off_t offset) __attribute__((alias("pwrite")));
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
