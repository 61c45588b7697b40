/* The dominator tree with its sizes, while retained_build() is at work. */
#pragma once

#include "analysis/heap/object_tree.h"
#include "analysis/heap/retained.h"

struct sizes {
    struct heap_cursor cursor;
    struct object_tree tree;
    struct map root_by_object;
    struct retained *out;
    struct retained_limits limits;

    /* By node. */
    uint64_t *bytes;
    uint32_t *objects, *shape;
    uint32_t *first_child, *next_sibling;
};

struct holding sizes_holding_of(const struct sizes *sizes, uint32_t node);
/* Fills out->parts, once the sizes are summed and before the classes are sorted. */
void sizes_list_parts(struct sizes *sizes);
