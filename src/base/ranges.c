#include "base/ranges.h"

#include "base/macros.h"
#include "base/words.h"

void ranges_add(range_list *list, uint64_t start, uint64_t end) {
    if (start >= end)
        return;
    if (list->count && VECTOR_LAST(list)->end == start)
        VECTOR_LAST(list)->end = end;
    else
        VECTOR_PUSH(list, {start, end});
}

void ranges_make_set(range_list *list) {
    VECTOR_SORT(list, words_compare_first);
    size_t kept = 0;
    VECTOR_EACH (range, list) {
        if (kept && range->start <= list->items[kept - 1].end)
            list->items[kept - 1].end = MAX_OF(list->items[kept - 1].end, range->end);
        else
            list->items[kept++] = *range;
    }
    list->count = kept;
}

uint64_t ranges_size(const range_list *set) {
    uint64_t size = 0;
    VECTOR_EACH (range, set)
        size += range->end - range->start;
    return size;
}

const struct range *ranges_find(const range_list *set, uint64_t address) {
    const struct range *range = VECTOR_FLOOR(set, address);
    return range && address < range->end ? range : NULL;
}

uint64_t ranges_overlap(const range_list *set, uint64_t start, uint64_t end) {
    size_t before = words_count_at_most(set->items, set->count, sizeof *set->items, start);
    uint64_t size = 0;
    for (size_t i = before ? before - 1 : 0; i < set->count && set->items[i].start < end; i++)
        size += LESS_BY(MIN_OF(set->items[i].end, end), MAX_OF(set->items[i].start, start));
    return size;
}

void ranges_move(range_list *from, const range_list *wanted, range_list *into) {
    range_list rest = {0};
    size_t next = 0;
    VECTOR_EACH (range, from) {
        uint64_t start = range->start;
        while (next < wanted->count && wanted->items[next].end <= start)
            next++;
        for (size_t i = next; i < wanted->count && wanted->items[i].start < range->end; i++) {
            uint64_t end = MIN_OF(wanted->items[i].end, range->end);
            ranges_add(&rest, start, wanted->items[i].start);
            if (into)
                ranges_add(into, MAX_OF(start, wanted->items[i].start), end);
            start = end;
        }
        ranges_add(&rest, start, range->end);
    }
    VECTOR_FREE(from);
    *from = rest;
    if (into)
        ranges_make_set(into);
}
