/* Growable bytes. A zeroed struct is an empty buffer. */
#pragma once

#include "base/macros.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Room for `size` more bytes, which the caller fills. */
static inline char *buffer_extend(struct buffer *buffer, size_t size) {
    if (UNLIKELY(buffer->capacity - buffer->length <= size))
        buffer_grow(buffer, size);
    buffer->length += size;
    return buffer->data + buffer->length - size;
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_add_char(struct buffer *buffer, char character) {
    *buffer_extend(buffer, 1) = character;
}

static inline void buffer_add_string(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_add_decimal(struct buffer *buffer, int64_t value);
/* Lower case with a leading 0x, padded with zeros to at least `digits`. */
void buffer_add_hex(struct buffer *buffer, uint64_t value, int digits);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);
/* Appends a whole file, one of /proc too. On failure errno tells why. */
bool buffer_add_file(struct buffer *buffer, const char *path);

/* The contents with a NUL after them; valid until the next change. */
char *buffer_string(struct buffer *buffer);
/* The same, owned by the caller. The buffer is left empty. */
char *buffer_take_string(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
