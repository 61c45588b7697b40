/* Allocation that never returns NULL. Sizes that a peer or a target dictates must be bounded before they get here. */
#pragma once

#include <stddef.h>

/* Zeroed. Release with free(). */
void *memory_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_string(const char *text) __attribute__((returns_nonnull, malloc));

/* The handler runs when an allocation fails, which is then tried again. The default one ends the process. */
void memory_on_exhaustion(void (*handler)(size_t wanted));
