/* Sets of addresses. A set is a list of ranges that are sorted and do not touch. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

struct range {
    uint64_t start, end;
};

typedef VECTOR(struct range) range_list;

/* Appends a range, unless it is empty. The list stays a set if ranges come in order. */
void ranges_add(range_list *list, uint64_t start, uint64_t end);
void ranges_make_set(range_list *list);
uint64_t ranges_size(const range_list *set);
/* The range that holds the address, or NULL. */
const struct range *ranges_find(const range_list *set, uint64_t address);
/* How many of the addresses from `start` up to `end` are in the set. */
uint64_t ranges_overlap(const range_list *set, uint64_t start, uint64_t end);
/* Takes what is also in `wanted` out of `from`, and adds it to `into` unless that is NULL. All three are sets. */
void ranges_move(range_list *from, const range_list *wanted, range_list *into);
