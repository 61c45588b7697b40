/* What the parts of retained_from_tree() share. */
#pragma once

#include "analysis/heap/retained.h"

/* The classes that count as one. */
struct namesakes {
    uint32_t first; /* The shape that stands for them all. */
    bool are_several;
};

struct sizes {
    struct heap_cursor cursor;
    const struct object_tree *tree;
    struct retained *out;
    struct retained_limits limits;
    const bool *is_container; /* By the tree's shapes, as is the next. */
    const struct namesakes *namesakes;
};

/* Fills out->parts. */
void sizes_list_parts(struct sizes *sizes);
struct retained_contents sizes_find_contents(struct sizes *sizes, uint32_t top);
