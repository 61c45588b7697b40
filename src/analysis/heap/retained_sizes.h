/* What the parts of retained_from_tree() share. */
#pragma once

#include "analysis/heap/retained.h"

struct sizes {
    struct heap_cursor cursor;
    const struct object_tree *tree;
    struct retained *out;
    struct retained_limits limits;
};

/* Fills out->parts. */
void sizes_list_parts(struct sizes *sizes);
