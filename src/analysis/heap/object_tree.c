#include "analysis/heap/object_tree.h"

#include "analysis/heap/dominators.h"
#include "base/budget/budget.h"
#include "base/output/progress.h"
#include "model/marks.h"

enum {
    PROGRESS_STEP = 1 << 16,
    BYTES_PER_OBJECT = 36 /* Of the tree, and the sizes that are summed along it. */
};

/* Edges into a root's object change no dominator. Without them each object is first reached from its own root. */
static const uint32_t AWAITS_ITS_ROOT = UINT32_MAX;

struct builder {
    struct heap_cursor cursor;
    struct marks marks;
    struct dominator_search search;
    struct object_tree *tree;
    uint32_t *node_by_mark;
    uint32_t *position; /* How far each node on the search's path has got through its edges. */
};

/* Returns the node if the edge is the first to reach it, or else 0. */
static uint32_t follow(struct builder *builder, uint32_t from, uint64_t address) {
    if (!marks_have(&builder->marks, address))
        return 0;
    uint32_t *node = &builder->node_by_mark[marks_number_of(&builder->marks, address)];
    if (*node == AWAITS_ITS_ROOT && from)
        return 0;
    if (*node && *node != AWAITS_ITS_ROOT) {
        dominators_add_edge(&builder->search, from, *node);
        return 0;
    }
    *node = dominators_add_node(&builder->search, from);
    builder->tree->address[*node] = address;
    if (*node % PROGRESS_STEP == 0)
        progress_advance(PROGRESS_STEP);
    return *node;
}

static void search_from(struct builder *builder, uint32_t node) {
    while (node) {
        struct heap_object object;
        struct edge edge;
        uint32_t child = 0;
        bool is_readable = heap_object_at(&builder->cursor, builder->tree->address[node], &object);
        while (is_readable && !child &&
               heap_next_edge(&builder->cursor, &object, REACH_STRONG, &builder->position[node], &edge))
            child = follow(builder, node, edge.target);
        node = child ? child : builder->search.parent[node];
    }
}

struct error *object_tree_build(struct heap *heap, const struct roots *roots, struct object_tree *out) {
    struct builder builder = {.cursor.heap = heap, .tree = out};
    *out = (struct object_tree){0};
    marks_open(&builder.marks, heap);
    heap_trace(heap, roots, REACH_STRONG, &builder.marks);
    uint64_t count = builder.marks.count + 1;
    if (count > INT32_MAX) {
        marks_close(&builder.marks);
        return error_new(ERROR_UNSUPPORTED, "the heap has more than 2^31 reachable objects, too many for a dominator "
                                            "tree; use `jloupe histo` and `jloupe path`");
    }
    if (!memory_has_room(count * BYTES_PER_OBJECT)) {
        marks_close(&builder.marks);
        return error_new(ERROR_FAILED,
                         "the tables for %llu objects take %llu MiB, which would endanger the JVM in memory, and no "
                         "disk has room; set TMPDIR to a folder on a disk, or raise the memory limit",
                         (unsigned long long)count - 1, mebibytes(count * BYTES_PER_OBJECT));
    }
    marks_number(&builder.marks);
    /* First, to have the best claim to memory: this table alone is written in no order. */
    builder.node_by_mark = memory_allocate(count, sizeof(uint32_t));
    dominators_begin(&builder.search, count);
    out->address = memory_allocate(count, sizeof *out->address);
    builder.position = memory_allocate(count, sizeof(uint32_t));
    progress_begin("Finding what holds each object", count);
    VECTOR_EACH (root, &roots->all) {
        if (marks_have(&builder.marks, root->object))
            builder.node_by_mark[marks_number_of(&builder.marks, root->object)] = AWAITS_ITS_ROOT;
    }
    VECTOR_EACH (root, &roots->all) {
        uint32_t node = follow(&builder, 0, root->object);
        if (node)
            VECTOR_PUSH(&out->spans, {node, root});
        search_from(&builder, node);
    }
    free(builder.node_by_mark);
    free(builder.position);
    marks_close(&builder.marks);
    heap_cursor_free(&builder.cursor);
    out->count = builder.search.count;
    out->dominator = dominators_finish(&builder.search);
    progress_end();
    return NULL;
}

void object_tree_free(struct object_tree *tree) {
    free(tree->address);
    free(tree->dominator);
    VECTOR_FREE(&tree->spans);
}
