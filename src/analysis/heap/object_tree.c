/* Five arrays of four bytes a node pass from step to step, each taking on a new meaning when its last is done with. */
#include "analysis/heap/object_tree.h"

#include "analysis/heap/traced_graph.h"
#include "base/parallel.h"

enum {
    PREFETCHED_NODES = 16
};

struct builder {
    struct heap *heap;
    struct traced_graph graph;
    struct object_tree *tree;
    /* By the graph's node: how many nodes it dominates, and its node in the tree. */
    uint32_t *extent, *place;
};

/* Fresh pages cost more than the passes over them, so all workers touch them first. */
static void prepare_arrays(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct builder *builder = context;
    for (size_t node = first; node < end; node++) {
        builder->extent[node] = 1;
        builder->place[node] = builder->tree->end[node] = 0;
    }
}

/* Leaves the tree's `end` allocated. */
static void find_places(struct builder *builder) {
    uint32_t count = builder->tree->count;
    const uint32_t *dominator = builder->graph.tree.parent;
    uint32_t *place = builder->place = memory_allocate(count + 1, sizeof *place);
    uint32_t *extent = builder->extent = memory_allocate(count + 1, sizeof *extent);
    uint32_t *taken = builder->tree->end = memory_allocate(count + 1, sizeof *taken);
    parallel_for_ranges(builder->heap->workers, count, prepare_arrays, builder);
    for (uint32_t node = count - 1; node > 0; node--)
        extent[dominator[node]] += extent[node];
    for (uint32_t mark = 0; mark < count - 1; mark++) {
        uint32_t node = builder->graph.node_by_mark[mark];
        place[node] = taken[dominator[node]];
        taken[dominator[node]] += extent[node];
    }
    for (uint32_t node = 1; node < count; node++)
        place[node] += place[dominator[node]] + 1;
}

static void place_ends(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct builder *builder = context;
    for (size_t node = first; node < end; node++)
        builder->tree->end[builder->place[node]] = builder->place[node] + builder->extent[node];
}

static void place_dominators(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct builder *builder = context;
    for (size_t node = first; node < end; node++)
        builder->tree->dominator[builder->place[node]] = builder->place[builder->graph.tree.parent[node]];
}

static void place_addresses(void *context, UNUSED size_t worker, size_t index) {
    const struct builder *builder = context;
    const struct marks *marks = &builder->graph.marks;
    uint64_t number = marks->used.items[index], start = marks->low + (number << GRANULE_SHIFT);
    const struct granule *granule = marks->granules[number];
    const uint32_t *node = &builder->graph.node_by_mark[granule->marked_before[0]];
    for (size_t word = 0; word < GRANULE_WORDS; word++) {
        for (uint64_t bits = granule->bits[word]; bits; bits &= bits - 1)
            compact_addresses_set(&builder->tree->addresses, builder->place[*node++],
                                  start + 8 * (64 * word + __builtin_ctzll(bits)));
    }
}

static void list_tops(const struct builder *builder, const shared_node_list *shared) {
    struct object_tree *tree = builder->tree;
    for (size_t i = 0; i < builder->graph.roots.count; i++)
        VECTOR_PUSH(&tree->tops, {builder->place[i + 1], {builder->graph.roots.items[i], true}});
    VECTOR_EACH (each, shared)
        VECTOR_PUSH(&tree->tops, {builder->place[each->node], {builder->graph.roots.items[each->root - 1], false}});
    VECTOR_SORT(&tree->tops, words_compare_first);
}

static void put_in_preorder(struct builder *builder) {
    struct object_tree *tree = builder->tree;
    const struct marks *marks = &builder->graph.marks;
    size_t workers = builder->heap->workers;
    parallel_for_ranges(workers, tree->count, place_ends, builder);
    tree->dominator = builder->extent;
    parallel_for_ranges(workers, tree->count, place_dominators, builder);
    tree->addresses = (struct compact_addresses){
        .base = marks->low,
        .span = marks->used.count ? (*VECTOR_LAST(&marks->used) + 1) << GRANULE_SHIFT : 0,
        .low = builder->graph.tree.parent,
    };
    compact_addresses_resize(&tree->addresses, tree->count + 1);
    parallel_for(workers, marks->used.count, place_addresses, builder);
}

/* Leaves each node's own size in `words_before`. */
static void read_objects(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct builder *builder = context;
    const struct object_tree *tree = builder->tree;
    struct heap_cursor cursor = {.heap = builder->heap};
    for (size_t node = first; node < end; node++) {
        struct heap_object object;
        if (node + PREFETCHED_NODES < end)
            heap_prefetch(&cursor, object_tree_address(tree, node + PREFETCHED_NODES) + 8);
        bool is_shown =
            node && heap_object_at(&cursor, object_tree_address(tree, node), &object) && object.shape->is_loaded;
        tree->shape[node] = is_shown ? object.shape->index : builder->heap->shapes.count;
        tree->words_before[node] = is_shown ? MIN_OF(object.size / 8, UINT32_MAX) : 0;
    }
    progress_advance(end - first);
    heap_cursor_free(&cursor);
}

static void sum_sizes(struct object_tree *tree) {
    uint32_t sum = 0;
    for (uint32_t node = 0; node < tree->count; node++) {
        uint32_t own = tree->words_before[node];
        tree->words_before[node] = sum;
        if (UNLIKELY(!own))
            VECTOR_PUSH(&tree->hidden, node);
        if (UNLIKELY(__builtin_add_overflow(sum, own, &sum)))
            VECTOR_PUSH(&tree->carries, node + 1);
    }
    tree->words_before[tree->count] = sum;
}

struct error *object_tree_build(struct heap *heap, const struct roots *roots, struct object_tree *out) {
    struct builder builder = {.heap = heap, .tree = out};
    shared_node_list shared = {0};
    *out = (struct object_tree){0};
    TRY(traced_graph_read(heap, roots, &builder.graph));
    out->count = builder.graph.tree.count;
    progress_begin("Finding what holds each object", 0);
    spanning_tree_dominate(&builder.graph.tree, builder.graph.spare, &shared);
    find_places(&builder);
    list_tops(&builder, &shared);
    put_in_preorder(&builder);
    VECTOR_FREE(&shared);
    VECTOR_FREE(&builder.graph.roots);
    marks_close(&builder.graph.marks);

    progress_begin("Adding up the sizes", out->count);
    out->shape = builder.graph.node_by_mark;
    out->words_before = builder.place;
    parallel_for_ranges(heap->workers, out->count, read_objects, &builder);
    sum_sizes(out);
    progress_end();
    return NULL;
}

void object_tree_free(struct object_tree *tree) {
    void *arrays[] = {tree->dominator, tree->end, tree->shape, tree->words_before,
                      compact_addresses_take(&tree->addresses)};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    VECTOR_FREE(&tree->carries);
    VECTOR_FREE(&tree->hidden);
    VECTOR_FREE(&tree->tops);
    *tree = (struct object_tree){0};
}

static size_t hidden_before(const struct object_tree *tree, uint32_t node) {
    return node ? words_count_at_most(tree->hidden.items, tree->hidden.count, sizeof(uint64_t), node - 1) : 0;
}

uint64_t object_tree_objects_between(const struct object_tree *tree, uint32_t first, uint32_t end) {
    return end - first - (hidden_before(tree, end) - hidden_before(tree, first));
}

struct holding object_tree_holding(const struct object_tree *tree, uint32_t node) {
    const struct top_node *top = VECTOR_FLOOR(&tree->tops, node);
    return top ? (struct holding){top->holding.root, top->holding.is_direct && top->node == node} : (struct holding){0};
}
