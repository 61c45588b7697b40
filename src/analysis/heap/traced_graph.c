#include "analysis/heap/traced_graph.h"

#include "base/budget/budget.h"
#include "base/parallel.h"

enum {
    BYTES_PER_OBJECT = 22, /* At most, of the tables that the tree is built from and ends up in. */
    FIRST_CAPACITY = 1 << 14
};

struct edge_list {
    size_t count, capacity;
    uint32_t *from;
    struct compact_addresses targets;
};

struct recording {
    struct edge_recorder recorder;
    struct edge_list first, further;
    bool lacks_room; /* The trace then goes on only to count. */
    uint64_t further_count;
    struct traced_graph *graph;
};

static void resize(struct edge_list *list, size_t capacity) {
    list->from = memory_resize(list->from, capacity, sizeof *list->from);
    compact_addresses_resize(&list->targets, capacity);
    list->capacity = capacity;
}

static bool append(struct edge_list *list, const struct traced_edge *edges, size_t count) {
    if (list->count + count > list->capacity) {
        size_t capacity = MAX_OF(2 * list->capacity, FIRST_CAPACITY);
        if (list->count > INT32_MAX || !memory_has_room(capacity * 8))
            return false;
        resize(list, capacity);
    }
    for (size_t i = 0; i < count; i++) {
        list->from[list->count + i] = edges[i].from;
        compact_addresses_set(&list->targets, list->count + i, edges[i].target);
    }
    list->count += count;
    return true;
}

static uint32_t record(struct edge_recorder *recorder, const struct traced_edge *first, size_t first_count,
                       const struct traced_edge *further, size_t further_count) {
    struct recording *recording = (struct recording *)recorder;
    uint32_t number = recording->first.count;
    recording->further_count += further_count;
    recording->lacks_room = recording->lacks_room || !append(&recording->first, first, first_count) ||
                            !append(&recording->further, further, further_count);
    return number;
}

static struct error *check_room(const struct recording *recording) {
    uint64_t count = recording->graph->marks.count, bytes = count * BYTES_PER_OBJECT + recording->further_count * 8;
    if (count + recording->further_count >= INT32_MAX)
        return error_new(ERROR_UNSUPPORTED, "the heap has more than 2^31 references between reachable objects, too "
                                            "many for a dominator tree; use `jloupe histo` and `jloupe path`");
    if (recording->lacks_room || !memory_has_room(bytes - 8 * (count + recording->further_count)))
        return error_new(ERROR_FAILED,
                         "the tables for %llu objects take %llu MiB, which would endanger the JVM in memory, and no "
                         "disk has room; set TMPDIR to a folder on a disk, or raise the memory limit",
                         (unsigned long long)count, mebibytes(bytes));
    return NULL;
}

static void number_nodes(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct recording *recording = context;
    struct traced_graph *graph = recording->graph;
    for (size_t node = MAX_OF(first, 1); node < end; node++)
        graph->node_by_mark[marks_number_of(&graph->marks, compact_addresses_get(&recording->first.targets, node))] =
            node;
}

/* Each target's address becomes its node. */
static void number_further_targets(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct recording *recording = context;
    const struct traced_graph *graph = recording->graph;
    const struct compact_addresses *targets = &recording->further.targets;
    for (size_t i = first; i < end; i++)
        targets->low[i] = graph->node_by_mark[marks_number_of(&graph->marks, compact_addresses_get(targets, i))];
}

static void list_roots(const struct recording *recording, const struct roots *roots) {
    struct traced_graph *graph = recording->graph;
    VECTOR_EACH (root, &roots->all) {
        size_t node = graph->roots.count + 1;
        if (node < recording->first.count && root->object == compact_addresses_get(&recording->first.targets, node))
            VECTOR_PUSH(&graph->roots, root);
    }
}

struct error *traced_graph_read(struct heap *heap, const struct roots *roots, struct traced_graph *out) {
    *out = (struct traced_graph){0};
    marks_open(&out->marks, heap);
    struct edge_list empty = {.targets = {.base = out->marks.low, .span = out->marks.size}};
    struct recording recording = {.recorder = {record}, .first = empty, .further = empty, .graph = out};
    record(&recording.recorder, &(struct traced_edge){out->marks.low, 0}, 1, NULL, 0);
    out->marks.recorder = &recording.recorder;
    heap_trace(heap, roots, REACH_STRONG, &out->marks);
    out->marks.recorder = NULL;

    struct error *error = check_room(&recording);
    if (error) {
        void *arrays[] = {recording.first.from, compact_addresses_take(&recording.first.targets),
                          recording.further.from, compact_addresses_take(&recording.further.targets)};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            free(arrays[i]);
        marks_close(&out->marks);
        return error;
    }
    resize(&recording.first, recording.first.count + 1);
    marks_number(&out->marks);
    list_roots(&recording, roots);
    out->node_by_mark = memory_allocate(recording.first.count + 1, sizeof *out->node_by_mark);
    parallel_for_ranges(heap->workers, recording.first.count, number_nodes, &recording);
    parallel_for_ranges(heap->workers, recording.further.count, number_further_targets, &recording);
    out->spare = compact_addresses_take(&recording.first.targets);
    out->tree = (struct spanning_tree){.count = recording.first.count,
                                       .root_count = out->roots.count,
                                       .parent = recording.first.from,
                                       .further_count = recording.further.count,
                                       .further_from = recording.further.from,
                                       .further_to = compact_addresses_take(&recording.further.targets)};
    return NULL;
}
