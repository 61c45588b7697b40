#include "base/arena.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    BLOCK_SIZE = 64 * 1024
};

struct arena_block {
    struct arena_block *previous;
    char bytes[];
};

static char *add_block(struct arena *arena, size_t size) {
    struct arena_block *block = memory_allocate(1, sizeof *block + size);
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        total = SIZE_MAX / 2; /* Fails as any other exhaustion does. */
    total = ALIGN_UP(MAX_OF(total, 1), 8);
    if (total > BLOCK_SIZE / 4)
        return add_block(arena, total);
    if (total > arena->room) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->room = BLOCK_SIZE;
    }
    arena->next += total;
    arena->room -= total;
    return arena->next - total;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, 1, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_copy_string(struct arena *arena, const char *text) {
    return text ? arena_copy_text(arena, text, strlen(text)) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = arena_copy_text(arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}

void arena_free(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    *arena = (struct arena){0};
}
