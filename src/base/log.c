#include "base/log.h"

#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

log_sink *_Atomic log_current_sink;
static atomic_int log_descriptor;
static bool shows_templates;

/* Of a fixed size, because the allocator logs too. */
static struct {
    atomic_bool is_on;
    size_t length, lost_lines;
    char text[64 << 10];
} held;

static pthread_mutex_t held_mutex = PTHREAD_MUTEX_INITIALIZER;

log_sink *log_set_sink(log_sink *sink) {
    return atomic_exchange(&log_current_sink, sink);
}

/* A line that cannot be written is lost: the log is where that would be told. */
static void write_to_descriptor(const char *line, size_t length) {
    while (length) {
        ssize_t written = write(log_descriptor, line, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return;
        line += written;
        length -= written;
    }
}

void log_to_descriptor(int descriptor) {
    log_descriptor = descriptor;
    log_set_sink(write_to_descriptor);
}

struct error *log_open_from_environment(void) {
    const char *level = getenv("JLOUPE_LOG");
    if (!level || !*level)
        return NULL;
    if (strcmp(level, "debug") != 0)
        return error_new(ERROR_USAGE, "JLOUPE_LOG is '%s'; set it to debug for a log on standard error, or unset it",
                         level);
    log_to_descriptor(STDERR_FILENO);
    shows_templates = true;
    return NULL;
}

void log_template(const char *kind, const char *format, const char *cause) {
    if (shows_templates)
        LOG("%s: %s%s%s", kind, format, cause ? ": " : "", cause ? cause : "");
}

void log_hold(void) {
    held.is_on = true;
}

void log_release(void) {
    log_sink *sink = log_current_sink;
    if (!atomic_exchange(&held.is_on, false) || !sink)
        return;
    pthread_mutex_lock(&held_mutex);
    for (const char *line = held.text, *end = line + held.length, *next; line < end; line = next) {
        next = (const char *)memchr(line, '\n', end - line) + 1;
        sink(line, next - line);
    }
    size_t lost_lines = held.lost_lines;
    held.length = held.lost_lines = 0;
    pthread_mutex_unlock(&held_mutex);
    if (lost_lines)
        LOG("%zu more lines did not fit while the log was held", lost_lines);
}

static void hold_line(const char *line, size_t length) {
    pthread_mutex_lock(&held_mutex);
    if (length <= sizeof held.text - held.length) {
        memcpy(held.text + held.length, line, length);
        held.length += length;
    } else {
        held.lost_lines++;
    }
    pthread_mutex_unlock(&held_mutex);
}

static void add_time(struct buffer *line) {
    struct timespec now;
    struct tm parts;
    char text[32];
    clock_gettime(CLOCK_REALTIME, &now);
    buffer_append(line, text, strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &parts)));
    buffer_printf(line, ".%06ldZ", now.tv_nsec / 1000);
}

/* "agent/gate" for any path that ends in src/agent/gate.c. */
static void add_part(struct buffer *line, const char *file) {
    for (const char *found; (found = strstr(file, "src/"));)
        file = found + strlen("src/");
    const char *dot = strrchr(file, '.');
    buffer_append(line, file, dot ? (size_t)(dot - file) : strlen(file));
}

void log_write(const char *file, const char *format, ...) {
    log_sink *sink = log_current_sink;
    if (!sink)
        return;
    int saved_errno = errno;
    struct buffer message = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    add_time(&line);
    buffer_printf(&line, " [%ld] ", syscall(SYS_gettid));
    add_part(&line, file);
    buffer_add_string(&line, ": ");
    text_add_escaped(&line, buffer_string(&message));
    buffer_add_char(&line, '\n');
    (held.is_on ? hold_line : sink)(buffer_string(&line), line.length);
    buffer_free(&message);
    buffer_free(&line);
    errno = saved_errno;
}
