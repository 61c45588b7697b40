/*
 * Dominators of a graph that is given as any spanning tree and the edges outside it. Most objects have one referrer,
 * which is their dominator. So only the skeleton that joins the others goes through the search of dominators.h.
 */
#pragma once

#include "base/vector.h"

#include <stdint.h>

/* Nodes and further edges together are fewer than 2^31. */
struct spanning_tree {
    uint32_t count;      /* With node 0. */
    uint32_t root_count; /* The nodes from 1 to this are the children of node 0. No further edge ends at them. */
    uint32_t *parent;    /* Always an earlier node. */
    size_t further_count;
    uint32_t *further_from, *further_to;
};

/* A node that several roots share so that only node 0 dominates it, and the first root that leads to it. */
typedef VECTOR(struct shared_node { uint32_t node, root; }) shared_node_list;

/*
 * Turns each node's parent into its immediate dominator. It frees the further edges, and `spare`, which has room for
 * an entry for each node.
 */
void spanning_tree_dominate(struct spanning_tree *tree, uint32_t *spare, shared_node_list *out);
