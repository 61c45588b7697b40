#include "base/backlog.h"

#include "base/budget/paced_write.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_BYTES = 4 << 20
};

static const double PATIENCE_SECONDS = 0.1;

/* A pipe or a socket that polls as writable takes PIPE_BUF bytes. A terminal may not, so it is opened anew. */
void backlog_open(struct backlog *backlog, int descriptor) {
    struct stat status;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    int own = isatty(descriptor) ? open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    *backlog = (struct backlog){own >= 0 ? own : fcntl(descriptor, F_DUPFD_CLOEXEC, 0),
                                .is_file = fstat(descriptor, &status) != 0 || S_ISREG(status.st_mode)};
}

void backlog_close(struct backlog *backlog) {
    close(backlog->descriptor);
}

static int write_some(struct backlog *backlog, const struct buffer *text, size_t *done) {
    double deadline = clock_seconds() + (backlog->is_stalled ? 0 : PATIENCE_SECONDS);
    while (*done < text->length) {
        int wait_ms = (int)(MAX_OF(deadline - clock_seconds(), 0) * 1e3);
        int ready = poll(&(struct pollfd){backlog->descriptor, POLLOUT, 0}, 1, wait_ms);
        ssize_t written =
            ready > 0 ? write(backlog->descriptor, text->data + *done, MIN_OF(text->length - *done, PIPE_BUF)) : ready;
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return errno;
        if (written <= 0 && !wait_ms)
            break;
        *done += MAX_OF(written, 0);
    }
    return 0;
}

int backlog_write(struct backlog *backlog, struct buffer *text) {
    size_t done = 0;
    int failure = 0;
    if (!backlog->is_file)
        failure = write_some(backlog, text, &done);
    else if (!paced_write_output(backlog->descriptor, text->data, text->length))
        failure = errno;
    if (failure || backlog->is_file)
        text->length = 0;
    else if (done)
        memmove(text->data, text->data + done, text->length -= done);
    backlog->is_stalled = text->length;
    return failure;
}

bool backlog_drops(struct backlog *backlog, const struct buffer *text) {
    bool drops = backlog->dropped || (backlog->is_stalled && text->length >= MOST_BYTES);
    backlog->dropped += drops;
    return drops;
}
