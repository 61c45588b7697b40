#include "target/ending.h"

#include "target/procfs.h"

#include <errno.h>
#include <signal.h>
#include <sys/uio.h>

static bool holds_sigkill(const char *status, const char *label) {
    const char *line = strstr(status, label);
    return line && strtoull(line + strlen(label), NULL, 16) >> (SIGKILL - 1) & 1;
}

bool target_has_ended(const struct target *target) {
    if (!target->is_live)
        return false;
    /* The threads of a killed process go one by one, and its memory with the last. */
    struct buffer status = {0};
    procfs_read(target->pid, "status", &status); /* If it is gone, the probe says so. */
    bool is_killed =
        holds_sigkill(buffer_string(&status), "\nSigPnd:") || holds_sigkill(buffer_string(&status), "\nShdPnd:");
    buffer_free(&status);
    char probe;
    return is_killed ||
           (process_vm_readv(target->pid, &(struct iovec){&probe, 1}, 1, &(struct iovec){NULL, 1}, 1, 0) < 0 &&
            errno == ESRCH);
}
