/* Allocation that never returns NULL. Sizes that a peer or a target dictates must be bounded before they get here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed. Release with free(). */
void *memory_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* The one exception: NULL where malloc fails. Not zeroed. For a library that reports the failure itself. */
void *memory_try_allocate(size_t size);
char *memory_copy_string(const char *text) __attribute__((returns_nonnull, malloc));

/* Whether large blocks of that many bytes in all can be had, in memory or on a disk. Ask before long work. */
bool memory_has_room(size_t size);

/* Stands in for malloc: see base/budget/placement.h. */
struct memory_source {
    /* calloc() if `is_zeroed`, or else realloc(). The size is not 0. */
    void *(*place)(void *block, size_t size, bool is_zeroed);
    bool (*has_room)(size_t size);
};

void memory_use_source(const struct memory_source *source);

/* The handler runs when an allocation fails, which is then tried again. The default one ends the process. */
void memory_on_exhaustion(void (*handler)(size_t wanted));
