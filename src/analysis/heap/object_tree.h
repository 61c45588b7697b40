/*
 * The dominator tree of the strongly reachable objects, with their sizes. Node 0 stands for the roots. The nodes are in
 * preorder, so a node dominates exactly those from itself up to its `end`. Siblings are in the order of their
 * addresses.
 */
#pragma once

#include "analysis/heap/compact_addresses.h"
#include "base/error.h"
#include "model/marks.h"

struct holding {
    const struct root *root; /* NULL only for the boot loader. */
    bool is_direct;          /* Otherwise there are objects in between. */
};

struct object_tree {
    uint32_t count;
    uint32_t *dominator; /* Always an earlier node. */
    uint32_t *end;
    /* An index into the heap's shapes. Their count stands for node 0, and for the objects that the JVM hides. */
    uint32_t *shape;

    /* The rest is for the functions below. */
    struct compact_addresses addresses;
    uint32_t *words_before; /* The low half of the sum of the earlier nodes' sizes. */
    word_list carries;      /* The nodes at which the high half of that sum grows. */
    word_list hidden;       /* The nodes that count as no object. */
    VECTOR(struct top_node {
        uint64_t node;
        struct holding holding;
    }) tops; /* The children of node 0. */
};

/* Free the tree on failure too. */
struct error *object_tree_build(struct heap *heap, const struct roots *roots, struct object_tree *out);
void object_tree_free(struct object_tree *tree);

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is a declared name
#define OBJECT_TREE_EACH_CHILD(child, tree, node)                                                                      \
    for (uint32_t child = (node) + 1; child < (tree)->end[node]; child = (tree)->end[child])
// NOLINTEND(bugprone-macro-parentheses)

/* 0 for node 0. */
static inline uint64_t object_tree_address(const struct object_tree *tree, uint32_t node) {
    return node ? compact_addresses_get(&tree->addresses, node) : 0;
}

static inline uint64_t object_tree_own_bytes(const struct object_tree *tree, uint32_t node) {
    return 8 * (uint64_t)(uint32_t)(tree->words_before[node + 1] - tree->words_before[node]);
}

static inline uint64_t object_tree_bytes_before(const struct object_tree *tree, uint32_t node) {
    uint64_t high = words_count_at_most(tree->carries.items, tree->carries.count, sizeof(uint64_t), node);
    return 8 * (high << 32 | tree->words_before[node]);
}

/* What the node retains, itself included. */
static inline uint64_t object_tree_bytes(const struct object_tree *tree, uint32_t node) {
    return object_tree_bytes_before(tree, tree->end[node]) - object_tree_bytes_before(tree, node);
}

/* How many of the nodes from `first` up to `end` count as objects. */
uint64_t object_tree_objects_between(const struct object_tree *tree, uint32_t first, uint32_t end);

static inline uint64_t object_tree_objects(const struct object_tree *tree, uint32_t node) {
    return object_tree_objects_between(tree, node, tree->end[node]);
}

/* The first of the roots that leads to the node without passing the object of another. */
struct holding object_tree_holding(const struct object_tree *tree, uint32_t node);
