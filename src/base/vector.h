/* Growable arrays. A zeroed struct is an empty vector. Pushing moves the items. */
#pragma once

#include "base/memory.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types and declared names
#define VECTOR(...)                                                                                                    \
    struct {                                                                                                           \
        __VA_ARGS__ *items;                                                                                            \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

/* Declares `item` as a pointer to each element in turn. */
#define VECTOR_EACH(item, vector)                                                                                      \
    for (__typeof__(*(vector)->items) *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define VECTOR_PUSH(vector, ...)                                                                                       \
    do {                                                                                                               \
        __typeof__(*(vector)->items) pushed_item = __VA_ARGS__;                                                        \
        if ((vector)->count == (vector)->capacity) {                                                                   \
            (vector)->capacity = (vector)->capacity ? (vector)->capacity * 2 : 8;                                      \
            (vector)->items = memory_resize((vector)->items, (vector)->capacity, sizeof *(vector)->items);             \
        }                                                                                                              \
        (vector)->items[(vector)->count++] = pushed_item;                                                              \
    } while (0)

#define VECTOR_LAST(vector) (&(vector)->items[(vector)->count - 1])

#define VECTOR_SORT(vector, compare)                                                                                   \
    ((vector)->count ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)

#define VECTOR_REVERSE(vector)                                                                                         \
    do {                                                                                                               \
        for (size_t low = 0, high = (vector)->count; low + 1 < high; low++, high--) {                                  \
            __typeof__(*(vector)->items) swapped = (vector)->items[low];                                               \
            (vector)->items[low] = (vector)->items[high - 1];                                                          \
            (vector)->items[high - 1] = swapped;                                                                       \
        }                                                                                                              \
    } while (0)

#define VECTOR_FREE(vector) (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)
