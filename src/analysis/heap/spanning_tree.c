/*
 * A way is a further edge, or a tree edge with a further edge's end below it. The skeleton has the roots, the ends of
 * further edges, their parents, and the nodes with two ways. Any other node has at most one way, so if it dominates a
 * joint, the next joint on that way does too. Its edges count as those of the joint above it.
 */
#include "analysis/heap/spanning_tree.h"

#include "analysis/heap/dominators.h"
#include "base/macros.h"
#include "base/words.h"

#include <malloc.h>
#include <string.h>

/* A node's count of ways stops at JOINT. */
enum {
    JOINT = 2,
    SHARED_JOINT = 3,
    WAYS = 3,
    REFERS_TO_PARENT = 4 /* A flag beside the count, until that edge is judged. */
};

static const uint32_t FLAG = UINT32_C(1) << 31;

struct skeleton {
    uint32_t count;
    /* By joint: where its edges start, or 0 if it has none. Once it is met, its number in the search with the FLAG. */
    uint32_t *slot;
    uint32_t *edges; /* Their targets. The last of each joint has the FLAG. */
};

static void add_way(uint8_t *ways, uint32_t node) {
    ways[node] += (ways[node] & WAYS) < JOINT;
}

static void keep_edge(struct spanning_tree *tree, uint8_t *ways, uint32_t from, uint32_t to) {
    add_way(ways, from);
    while ((ways[tree->parent[to]] & WAYS) < JOINT)
        ways[tree->parent[to]]++;
    ways[to] |= SHARED_JOINT;
    tree->further_from[tree->further_count] = from;
    tree->further_to[tree->further_count++] = to;
}

/* An edge back to a node's only referrer changes nothing. So a tree whose nodes know their parents needs no joints. */
static uint8_t *count_ways(struct spanning_tree *tree) {
    uint8_t *ways = memory_allocate(tree->count, sizeof *ways);
    size_t count = tree->further_count;
    tree->further_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t from = tree->further_from[i], to = tree->further_to[i];
        if (to == tree->parent[from])
            ways[from] |= REFERS_TO_PARENT;
        else if (from != to && from != tree->parent[to])
            keep_edge(tree, ways, from, to);
    }
    for (uint32_t node = tree->count - 1; node > tree->root_count; node--) {
        if (!ways[node])
            continue;
        if (ways[node] == (SHARED_JOINT | REFERS_TO_PARENT))
            keep_edge(tree, ways, node, tree->parent[node]);
        ways[node] &= WAYS;
        if (ways[node])
            add_way(ways, tree->parent[node]);
    }
    memset(ways, JOINT, tree->root_count + 1);
    return ways;
}

static struct skeleton list_edges(const struct spanning_tree *tree, const uint8_t *ways, uint32_t *joint_above) {
    struct skeleton skeleton = {0};
    for (uint32_t node = 0; node < tree->count; node++)
        joint_above[node] = ways[node] >= JOINT ? skeleton.count++ : joint_above[tree->parent[node]];
    uint32_t *slot = skeleton.slot = memory_allocate(skeleton.count, sizeof *slot);
    uint32_t *edges = skeleton.edges = memory_allocate(skeleton.count + tree->further_count + 1, sizeof *edges);
    for (uint32_t node = tree->root_count + 1; node < tree->count; node++) {
        if (ways[node] >= JOINT)
            slot[joint_above[tree->parent[node]]]++;
    }
    for (size_t i = 0; i < tree->further_count; i++)
        slot[joint_above[tree->further_from[i]]]++;
    for (uint32_t joint = 0, end = 1; joint < skeleton.count; joint++) {
        if (slot[joint]) {
            slot[joint] = end += slot[joint];
            edges[end - 1] = FLAG;
        }
    }
    for (size_t i = 0; i < tree->further_count; i++)
        edges[--slot[joint_above[tree->further_from[i]]]] |= joint_above[tree->further_to[i]];
    for (uint32_t node = tree->root_count + 1; node < tree->count; node++) {
        if (ways[node] >= JOINT)
            edges[--slot[joint_above[tree->parent[node]]]] |= joint_above[node];
    }
    return skeleton;
}

static uint32_t meet(struct skeleton *skeleton, struct dominator_search *search, uint32_t *position, uint32_t from,
                     uint32_t joint) {
    uint32_t number = dominators_add_node(search, from);
    position[number] = skeleton->slot[joint];
    skeleton->slot[joint] = number | FLAG;
    return number;
}

/* Returns the dominators by the numbers of the search, and lists the roots' numbers. */
static uint32_t *search_skeleton(struct skeleton *skeleton, uint32_t root_count, word_list *root_numbers) {
    struct dominator_search search;
    dominators_begin(&search, skeleton->count);
    uint32_t *position = memory_allocate(skeleton->count, sizeof *position);
    for (uint32_t root = 1; root <= root_count; root++) {
        VECTOR_PUSH(root_numbers, search.count);
        for (uint32_t number = meet(skeleton, &search, position, 0, root); number;) {
            if (!position[number]) {
                number = search.parent[number];
                continue;
            }
            uint32_t edge = skeleton->edges[position[number]], joint = edge & ~FLAG;
            position[number] = edge & FLAG ? 0 : position[number] + 1;
            if (skeleton->slot[joint] & FLAG)
                dominators_add_edge(&search, number, skeleton->slot[joint] & ~FLAG);
            else
                number = meet(skeleton, &search, position, number, joint);
        }
    }
    free(position);
    free(skeleton->edges);
    return dominators_finish(&search);
}

void spanning_tree_dominate(struct spanning_tree *tree, uint32_t *spare, shared_node_list *out) {
    uint8_t *ways = count_ways(tree);
    struct skeleton skeleton = list_edges(tree, ways, spare);
    free(spare);
    free(tree->further_from);
    free(tree->further_to);
    tree->further_from = tree->further_to = NULL;
    malloc_trim(0); /* Blocks of up to 32 MiB may stay with malloc, and would add to the peak. */

    word_list root_numbers = {0};
    uint32_t *dominator = search_skeleton(&skeleton, tree->root_count, &root_numbers);
    uint32_t *node_by_number = memory_allocate(skeleton.count, sizeof *node_by_number);
    for (uint32_t node = 1, joint = 1; joint < skeleton.count; node++) {
        if (ways[node] < JOINT)
            continue;
        uint32_t number = skeleton.slot[joint++] & ~FLAG;
        node_by_number[number] = node;
        if (ways[node] == SHARED_JOINT) /* Its dominator is above it in the tree, and so has been passed. */
            tree->parent[node] = node_by_number[dominator[number]];
        if (ways[node] == SHARED_JOINT && !dominator[number])
            VECTOR_PUSH(out, {node, words_count_at_most(root_numbers.items, root_numbers.count, 8, number)});
    }
    VECTOR_FREE(&root_numbers);
    free(node_by_number);
    free(dominator);
    free(skeleton.slot);
    free(ways);
    malloc_trim(0);
}
