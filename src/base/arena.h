/* Many small allocations that are freed together. A zeroed struct is an empty arena. Not thread safe. */
#pragma once

#include "base/macros.h"

#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_allocate(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
/* Adds a NUL. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
/* NULL for NULL. */
char *arena_copy_string(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))
