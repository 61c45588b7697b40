#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void exit_exhausted(size_t wanted) {
    fprintf(stderr, "jloupe: out of memory asking for %zu bytes; free some memory or raise the limit\n", wanted);
    exit(1);
}

static void (*exhausted)(size_t) = exit_exhausted;

void memory_on_exhaustion(void (*handler)(size_t wanted)) {
    exhausted = handler;
}

static const struct memory_source *other_source;

void memory_use_source(const struct memory_source *source) {
    other_source = source;
}

bool memory_has_room(size_t size) {
    return !other_source || other_source->has_room(size);
}

static void *try_placing(void *block, size_t size, bool is_zeroed) {
    if (other_source)
        return other_source->place(block, size, is_zeroed);
    return is_zeroed ? calloc(1, size) : realloc(block, size);
}

static void *place(void *block, size_t count, size_t size, bool is_zeroed) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);
    for (;;) {
        void *placed = overflows ? NULL : try_placing(block, bytes ? bytes : 1, is_zeroed);
        if (placed)
            return placed;
        exhausted(count * size);
    }
}

void *memory_allocate(size_t count, size_t size) {
    return place(NULL, count, size, true);
}

void *memory_resize(void *block, size_t count, size_t size) {
    return place(block, count, size, false);
}

void *memory_try_allocate(size_t size) {
    return try_placing(NULL, size ? size : 1, false);
}

char *memory_copy_string(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(memory_allocate(size, 1), text, size);
}
