#include "base/error.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct error *error_take(enum error_kind kind, struct buffer *message) {
    struct error *error = memory_allocate(1, sizeof *error);
    *error = (struct error){kind, buffer_take_string(message)};
    return error;
}

struct error *error_new(enum error_kind kind, const char *format, ...) {
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    log_template("error", format, NULL);
    return error_take(kind, &message);
}

struct error *error_from_errno(const char *format, ...) {
    int number = errno;
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    buffer_printf(&message, ": %s", strerror(number));
    log_template("error", format, strerror(number));
    if (number == ENOENT || number == ESRCH)
        return error_take(ERROR_NOT_FOUND, &message);
    return error_take(number == EACCES || number == EPERM ? ERROR_PERMISSION : ERROR_FAILED, &message);
}

void error_free(struct error *error) {
    if (error)
        free(error->message);
    free(error);
}

struct error *error_first(struct error *first, struct error *second) {
    if (!first)
        return second;
    error_free(second);
    return first;
}
