/*
 * A log that a bug report can carry. It is off until a sink is set. Log what jloupe does and why it failed, and never
 * the values of the target's program. Any thread may log, under any lock, but no signal handler: a line allocates.
 */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Gets one whole line with its newline, valid during the call. Several threads may call it at once. It must not log. */
typedef void log_sink(const char *line, size_t length);

/* NULL turns the log off. Returns the sink before, which other threads may still be running. */
log_sink *log_set_sink(log_sink *sink);
/* Logs to a descriptor, with one write for each line. The caller keeps it open from then on. */
void log_to_descriptor(int descriptor);
/* JLOUPE_LOG=debug logs to standard error. Unset or empty, it changes nothing, and any other value is a usage error. */
struct error *log_open_from_environment(void) MUST_USE;

/*
 * Takes a printf format without a newline. A line has the time in UTC, the thread's id, the calling file's place under
 * src/, and the message, escaped as by text_add_escaped(). errno is kept. While the log is off this costs one branch,
 * and the arguments are not evaluated.
 */
#define LOG(...) (log_is_on() ? log_write(__FILE__, __VA_ARGS__) : (void)0)

/*
 * For errors and warnings: logs a message's format, with its conversions left as they are, since what fills them can
 * be the program's. Only a log that JLOUPE_LOG has opened gets these.
 */
void log_template(const char *kind, const char *format, const char *cause);

/*
 * From log_hold() to log_release(), lines are kept in memory, so that a reader of the log who is slow cannot lengthen
 * a pause. Those that do not fit are counted. The two do not nest, and a release with nothing held does nothing.
 */
void log_hold(void);
void log_release(void);

/* For LOG() and its like alone. */
extern log_sink *_Atomic log_current_sink;
void log_write(const char *file, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

static inline bool log_is_on(void) {
    return UNLIKELY(atomic_load_explicit(&log_current_sink, memory_order_relaxed));
}
