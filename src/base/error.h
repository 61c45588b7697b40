/* Functions that can fail return NULL, or an error that the caller owns. */
#pragma once

#include "base/macros.h"

enum error_kind {
    ERROR_FAILED,
    ERROR_USAGE,
    ERROR_NOT_FOUND,
    ERROR_PERMISSION,
    ERROR_UNSUPPORTED,
    ERROR_CORRUPT,
    ERROR_INTERRUPTED, /* By something that has passed, so another try may succeed. */
    ERROR_TIMED_OUT,
};

struct error {
    enum error_kind kind;
    char *message; /* The cause, then the remedy. */
};

struct error *error_new(enum error_kind kind, const char *format, ...) PRINTF_LIKE(2) MUST_USE
    __attribute__((returns_nonnull));
/* Appends the text of errno, and takes its kind from it. */
struct error *error_from_errno(const char *format, ...) PRINTF_LIKE(1) MUST_USE __attribute__((returns_nonnull));
void error_free(struct error *error);
/* Either may be NULL. Where both are errors, the first explains the second, which is freed. */
struct error *error_first(struct error *first, struct error *second) MUST_USE;

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        struct error *try_error = (call);                                                                              \
        if (try_error)                                                                                                 \
            return try_error;                                                                                          \
    } while (0)
