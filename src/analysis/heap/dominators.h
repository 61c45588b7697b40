/*
 * Immediate dominators by the Semi-NCA algorithm (Georgiadis, Tarjan and Werneck). The caller searches its graph depth
 * first from node 0, numbers the nodes as it meets them, and reports each edge as it follows it.
 */
#pragma once

#include "base/vector.h"

#include <stdint.h>

struct dominator_search {
    uint32_t count;
    uint32_t *parent, *semidominator;
    /* Only edges from a later node to an earlier one need to be kept. Each node has a list of those that end at it. */
    uint32_t *last_edge;
    VECTOR(struct kept_edge { uint32_t from, previous; }) edges;
};

/* `capacity` counts node 0. */
void dominators_begin(struct dominator_search *search, uint32_t capacity);

/* Returns the new node's number. */
static inline uint32_t dominators_add_node(struct dominator_search *search, uint32_t parent) {
    search->parent[search->count] = search->semidominator[search->count] = parent;
    return search->count++;
}

/* An edge to a node that has been met before. */
static inline void dominators_add_edge(struct dominator_search *search, uint32_t from, uint32_t to) {
    if (from < search->semidominator[to]) {
        search->semidominator[to] = from;
    } else if (from > to && search->semidominator[to] != 0) {
        VECTOR_PUSH(&search->edges, {from, search->last_edge[to]});
        search->last_edge[to] = search->edges.count;
    }
}

/* Returns each node's immediate dominator, which is always an earlier node. The caller frees the array. */
uint32_t *dominators_finish(struct dominator_search *search);
