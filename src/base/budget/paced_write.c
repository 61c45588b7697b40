#include "base/budget/paced_write.h"

#include "base/budget/budget.h"
#include "base/budget/mounts.h"
#include "base/budget/oom.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALLEST_STEP = 256 << 10,
    LARGEST_STEP = 64 << 20,
    AMPLE_BYTES = 256 << 20
};

/* The budget is read once for each step of writing. */
static struct {
    pthread_mutex_t mutex;
    uint64_t credit;   /* What is left of the step. */
    dev_t device;      /* That the step is for, once there is one. */
    ino_t memory_file; /* The last on a tmpfs, and how much of it the budget knows. */
    uint64_t counted;
    bool is_short;
} pace = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static bool step_in_memory(const struct stat *status, bool is_output) {
    uint64_t stored = (uint64_t)status->st_blocks * 512;
    bool is_first_step = !pace.memory_file;
    if (pace.memory_file == status->st_ino)
        budget_count_file(LESS_BY(stored, pace.counted), is_output);
    pace.memory_file = status->st_ino;
    pace.counted = stored;
    struct budget budget = budget_read();
    uint64_t allowed = is_output ? MIN_OF(budget.lasting, budget.most) : budget.most;
    /* A few lines of output are never refused. */
    if (allowed < SMALLEST_STEP && !is_first_step) {
        errno = ENOMEM;
        return false;
    }
    if (!is_first_step)
        oom_watch();
    pace.credit = MIN_OF(MAX_OF(allowed / 4, SMALLEST_STEP), LARGEST_STEP);
    return true;
}

static bool step_on_disk(int descriptor) {
    struct budget budget = budget_read();
    /* EINVAL is from a file system that cannot wait. Any other failure has lost data, and is told only once. */
    if (budget.writable < budget.room / 8 && budget.writable < AMPLE_BYTES && fdatasync(descriptor) != 0 &&
        errno != EINVAL)
        return false;
    pace.is_short = budget.writable < AMPLE_BYTES;
    pace.credit = MIN_OF(MAX_OF(budget.room / 8, SMALLEST_STEP), LARGEST_STEP);
    return true;
}

/* Lowers `*size` to what may be written now. Other writers wait while one waits for the disk. */
static bool ask(int descriptor, const struct stat *status, bool is_output, size_t *size) {
    if (!S_ISREG(status->st_mode))
        return true;
    pthread_mutex_lock(&pace.mutex);
    bool is_allowed = pace.credit && pace.device == status->st_dev;
    if (!is_allowed) {
        pace.credit = 0;
        pace.device = status->st_dev;
        is_allowed = file_is_in_memory(descriptor) ? step_in_memory(status, is_output) : step_on_disk(descriptor);
    }
    *size = MIN_OF(*size, pace.credit);
    pace.credit -= *size;
    pthread_mutex_unlock(&pace.mutex);
    return is_allowed;
}

static bool write_all(int descriptor, const char *bytes, size_t size, const uint64_t *offset) {
    for (size_t done = 0; done < size;) {
        struct stat status;
        size_t part = size - done;
        if (fstat(descriptor, &status) != 0 || !ask(descriptor, &status, !offset, &part))
            return false;
        ssize_t written = offset ? pwrite(descriptor, bytes + done, part, (off_t)(*offset + done))
                                 : write(descriptor, bytes + done, part);
        if (written >= 0)
            done += written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool paced_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset) {
    return write_all(descriptor, bytes, size, &offset);
}

bool paced_write_output(int descriptor, const void *bytes, size_t size) {
    return write_all(descriptor, bytes, size, NULL);
}

/* Only starts the writing: the kernel waits for a page on its way to the disk before it calls the OOM killer. */
void paced_write_settle(int descriptor) {
    pthread_mutex_lock(&pace.mutex);
    bool is_short = pace.is_short;
    pthread_mutex_unlock(&pace.mutex);
    if (is_short)
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}
