#include "analysis/heap/dominators.h"

#include "base/macros.h"

#include <string.h>

void dominators_begin(struct dominator_search *search, uint32_t capacity) {
    *search = (struct dominator_search){
        .count = 1,
        .parent = memory_allocate(capacity, sizeof(uint32_t)),
        .semidominator = memory_allocate(capacity, sizeof(uint32_t)),
        .last_edge = memory_allocate(capacity, sizeof(uint32_t)),
    };
}

/*
 * The least semidominator on the tree path from a node up to, but without, the first ancestor that is not after
 * `current`. The path is shortened on the way: its links are turned round going up, and redirected coming down.
 */
static uint32_t least_on_path(uint32_t *ancestor, uint32_t *least, uint32_t node, uint32_t current) {
    uint32_t below = 0, top = node;
    while (ancestor[top] > current) {
        uint32_t above = ancestor[top];
        ancestor[top] = below;
        below = top;
        top = above;
    }
    for (uint32_t above = top; below;) {
        uint32_t next = ancestor[below];
        ancestor[below] = ancestor[top];
        least[below] = MIN_OF(least[below], least[above]);
        above = below;
        below = next;
    }
    return least[node];
}

uint32_t *dominators_finish(struct dominator_search *search) {
    uint32_t count = search->count, *semidominator = search->semidominator, *dominator = search->parent;
    uint32_t *ancestor = memcpy(memory_allocate(count, sizeof *ancestor), search->parent, count * sizeof *ancestor);
    uint32_t *least = search->last_edge; /* A node's list is done with just before its entry here is first needed. */
    for (uint32_t node = count - 1; node > 0; node--) {
        for (uint32_t edge = search->last_edge[node]; edge; edge = search->edges.items[edge - 1].previous) {
            uint32_t candidate = least_on_path(ancestor, least, search->edges.items[edge - 1].from, node);
            semidominator[node] = MIN_OF(semidominator[node], candidate);
        }
        least[node] = semidominator[node];
    }
    /*
     * The dominator is the parent's nearest dominator that is not after the semidominator. Climbing one step at a time
     * would be quadratic on a long list, so each node also keeps a skew-binary jump up the dominator tree.
     */
    uint32_t *jump = ancestor, *depth = least;
    jump[0] = depth[0] = 0;
    for (uint32_t node = 1; node < count; node++) {
        uint32_t above = dominator[node];
        while (above > semidominator[node])
            above = jump[above] > semidominator[node] ? jump[above] : dominator[above];
        dominator[node] = above;
        depth[node] = depth[above] + 1;
        jump[node] = depth[above] - depth[jump[above]] == depth[jump[above]] - depth[jump[jump[above]]]
                         ? jump[jump[above]]
                         : above;
    }
    free(ancestor);
    free(least);
    free(semidominator);
    VECTOR_FREE(&search->edges);
    return dominator;
}
