/* The dominator tree of the strongly reachable objects. Node 0 stands for the roots. */
#pragma once

#include "base/error.h"
#include "model/heap.h"
#include "model/marks.h"

struct object_tree {
    uint32_t count;
    uint64_t *address;
    uint32_t *dominator; /* Always an earlier node. */

    /* The nodes from `first_node` on were first reached from this root. */
    VECTOR(struct root_span {
        uint64_t first_node;
        const struct root *root;
    }) spans;
};

struct error *object_tree_build(struct heap *heap, const struct roots *roots, struct object_tree *out);
void object_tree_free(struct object_tree *tree);
