/* Output whose reader may stop reading, for a writer that others wait for. The text stays in the caller's buffer. */
#pragma once

#include "base/buffer.h"

#include <inttypes.h>

#define BACKLOG_WARNING "Warning: %" PRIu64 " log messages were dropped, as the output was not being read"

struct backlog {
    int descriptor; /* Its own, to poll while text is left. */
    bool is_file;
    bool is_stalled;
    uint64_t dropped; /* The caller tells of them, and sets this to 0. */
};

void backlog_open(struct backlog *backlog, int descriptor);
void backlog_close(struct backlog *backlog);
/*
 * Writes what the reader takes, and removes that from `text`. It waits a moment for a slow reader, and then no more
 * until that has caught up. Returns 0, or the errno of a failed write, after which the text is gone.
 */
int backlog_write(struct backlog *backlog, struct buffer *text);
/* Whether a log message must not be added to `text`. It is then counted. */
bool backlog_drops(struct backlog *backlog, const struct buffer *text);
