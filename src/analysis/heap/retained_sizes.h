/* What the parts of retained_from_tree() share. */
#pragma once

#include "analysis/heap/retained.h"

struct sizes {
    struct heap_cursor cursor;
    const struct object_tree *tree;
    struct retained *out;
    struct retained_limits limits;
    const bool *is_container; /* By the tree's shapes. */
};

/* Fills out->parts. */
void sizes_list_parts(struct sizes *sizes);
struct retained_contents sizes_find_contents(struct sizes *sizes, uint32_t top);
