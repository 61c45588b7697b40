/* The strongly reachable objects as a trace has met them. Their numbers depend on how its workers took turns. */
#pragma once

#include "analysis/heap/compact_addresses.h"
#include "analysis/heap/spanning_tree.h"
#include "model/marks.h"

struct traced_graph {
    struct marks marks; /* Numbered. */
    struct spanning_tree tree;
    uint32_t *node_by_mark;
    uint32_t *spare;
    VECTOR(const struct root *) roots; /* The first of each root's object, in the order of their nodes. */
};

/* Each array by node or by mark has room for one more than the nodes. On failure there is nothing to free. */
struct error *traced_graph_read(struct heap *heap, const struct roots *roots, struct traced_graph *out);
