/* Lists of 64-bit words, mostly addresses. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

typedef VECTOR(uint64_t) word_list;

void words_sort(uint64_t *words, size_t count);
/* Sorts the list and drops repeats. */
void words_make_set(word_list *list);
bool words_contain(const word_list *list, uint64_t word);
/* Keeps the order. Returns whether it was there. */
bool words_remove(word_list *list, uint64_t word);

/*
 * Items of `size` bytes are sorted by the word that each starts with. Returns how many of them have a word that is at
 * most `key`, so that the item before that index is the only one that can hold the address `key`.
 */
static inline size_t words_count_at_most(const void *items, size_t count, size_t size, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The last item of a vector sorted that way whose word is at most `key`, or NULL. */
#define VECTOR_FLOOR(vector, key)                                                                                      \
    ({                                                                                                                 \
        size_t at_most = words_count_at_most((vector)->items, (vector)->count, sizeof *(vector)->items, key);          \
        at_most ? &(vector)->items[at_most - 1] : NULL;                                                                \
    })

/* For qsort, on items that start with their word. */
int words_compare_first(const void *a, const void *b);
