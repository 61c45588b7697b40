#include "base/memory.h"

#include <stdbool.h>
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

void *memory_allocate(size_t count, size_t size) {
    for (;;) {
        void *block = calloc(count ? count : 1, size ? size : 1);
        if (block)
            return block;
        exhausted(count * size);
    }
}

void *memory_resize(void *block, size_t count, size_t size) {
    /* The agent must load on a glibc that has no reallocarray(). */
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);
    for (;;) {
        void *resized = overflows ? NULL : realloc(block, bytes ? bytes : 1);
        if (resized)
            return resized;
        exhausted(count * size);
    }
}

char *memory_copy_string(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(memory_allocate(size, 1), text, size);
}
