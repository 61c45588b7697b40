#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool string_equals(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* Either may be NULL, which equals only itself. */
static inline bool string_equals_or_null(const char *a, const char *b) {
    return a && b ? string_equals(a, b) : a == b;
}

static inline bool string_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool string_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && string_equals(text + length - suffix_length, suffix);
}

static inline bool string_is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

static inline const char *path_last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
