#include "base/words.h"

#include "base/macros.h"

#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS
};

int words_compare_first(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A radix sort over just the bits that differ: a million addresses are sorted while the target waits. */
void words_sort(uint64_t *words, size_t count) {
    if (count < DIGITS / 8) {
        if (count)
            qsort(words, count, sizeof *words, words_compare_first);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= words[i] ^ words[0];
    uint64_t *spare = memory_allocate(count, sizeof *spare);
    uint64_t *from = words, *to = spare;
    while (differing) {
        int shift = __builtin_ctzll(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != words)
        memcpy(words, from, count * sizeof *words);
    free(spare);
}

void words_make_set(word_list *list) {
    words_sort(list->items, list->count);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!kept || list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

bool words_contain(const word_list *list, uint64_t word) {
    VECTOR_EACH (item, list) {
        if (*item == word)
            return true;
    }
    return false;
}

bool words_remove(word_list *list, uint64_t word) {
    size_t kept = 0, count = list->count;
    VECTOR_EACH (item, list) {
        if (*item != word)
            list->items[kept++] = *item;
    }
    list->count = kept;
    return kept < count;
}
