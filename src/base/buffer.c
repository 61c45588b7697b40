#include "base/buffer.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void buffer_grow(struct buffer *buffer, size_t extra) {
    size_t needed = buffer->length + extra + 1;
    if (needed <= buffer->capacity)
        return;
    buffer->capacity = MAX_OF(needed, MAX_OF(buffer->capacity * 2, 64));
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_add_decimal(struct buffer *buffer, int64_t value) {
    char digits[20];
    size_t start = sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        digits[--start] = '-';
    buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_add_hex(struct buffer *buffer, uint64_t value, int digits) {
    int needed = (67 - __builtin_clzll(value | 1)) / 4;
    int count = MAX_OF(digits, needed);
    char *text = buffer_extend(buffer, count + 2);
    text[0] = '0';
    text[1] = 'x';
    for (int i = count + 1; i >= 2; i--, value >>= 4)
        text[i] = "0123456789abcdef"[value & 15];
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    buffer_grow(buffer, 63);
    size_t room = buffer->capacity - buffer->length;
    int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);
    if (length >= 0 && (size_t)length >= room) {
        buffer_grow(buffer, length);
        vsnprintf(buffer->data + buffer->length, length + 1, format, again);
    }
    va_end(again);
    buffer->length += MAX_OF(length, 0);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

bool buffer_add_file(struct buffer *buffer, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t got;
    do {
        buffer_grow(buffer, 4096);
        got = read(file, buffer->data + buffer->length, buffer->capacity - buffer->length - 1);
        buffer->length += MAX_OF(got, 0);
    } while (got > 0 || (got < 0 && errno == EINTR));
    int reason = errno;
    close(file);
    errno = reason;
    return got == 0;
}

char *buffer_string(struct buffer *buffer) {
    buffer_grow(buffer, 0);
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}

char *buffer_take_string(struct buffer *buffer) {
    char *text = buffer_string(buffer);
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
