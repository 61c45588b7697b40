/* Instances and referrers, among the reachable objects. */
#include "hotspot/heap/references.h"
#include "hotspot/heap/roots.h"
#include "hotspot/heap/trace.h"
#include "postmortem/serve/backend.h"

struct search {
    uint64_t wanted; /* A Klass or an object. */
    size_t limit;
    word_list found;
    uint64_t *counts; /* By shape. */
};

static void trace(struct postmortem *server) {
    struct roots roots;
    roots_read(server->heap, (struct heap_options){.skip_untracked = true}, &roots);
    marks_open(&server->reachable, server->heap);
    marks_trace(&server->reachable, server->heap, &roots, REACH_WEAK);
    heap_warn_if_broken(server->heap);
    roots_free(&roots);
}

/* In the order of their addresses, and on one thread, as the edges of objects must be read. */
static void visit_reachable(struct postmortem *server, heap_visitor *visit, struct search *search) {
    if (!server->reachable.granules)
        trace(server);
    size_t workers = server->heap->workers;
    server->heap->workers = 1;
    marks_walk(&server->reachable, server->heap, "Searching the heap", visit, search);
    server->heap->workers = workers;
}

static void find_instances(void *context, UNUSED size_t worker, UNUSED struct heap_cursor *cursor,
                           const struct heap_object *objects, size_t count) {
    struct search *search = context;
    for (size_t i = 0; i < count && search->found.count < search->limit; i++) {
        if (objects[i].shape->klass->address == search->wanted)
            VECTOR_PUSH(&search->found, objects[i].address);
    }
}

static void find_referrers(void *context, UNUSED size_t worker, struct heap_cursor *cursor,
                           const struct heap_object *objects, size_t count) {
    struct search *search = context;
    for (size_t i = 0; i < count && search->found.count < search->limit; i++) {
        struct edge edge;
        bool refers = false;
        for (uint32_t position = 0; !refers && vm_heap_next_edge(cursor, &objects[i], REACH_WEAK, &position, &edge);)
            refers = edge.target == search->wanted;
        if (refers)
            VECTOR_PUSH(&search->found, objects[i].address);
    }
}

static enum jdwp_error instances_or_referrers(struct request *request) {
    int32_t limit = jdwp_read_int(request->in);
    if (limit < 0 || request->in->failed)
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    struct search search = {.wanted = request->type ? request->type->id : request->object.address,
                            .limit = limit ? (size_t)limit : SIZE_MAX};
    if (search.wanted)
        visit_reachable(request->server, request->type ? find_instances : find_referrers, &search);
    write_tagged_objects(request, &search.found);
    VECTOR_FREE(&search.found);
    return JDWP_ERROR_NONE;
}

static void count_instances(void *context, UNUSED size_t worker, UNUSED struct heap_cursor *cursor,
                            const struct heap_object *objects, size_t count) {
    struct search *search = context;
    for (size_t i = 0; i < count; i++) {
        if (objects[i].shape->is_loaded)
            search->counts[objects[i].shape->index]++;
    }
}

static enum jdwp_error instance_counts(struct request *request) {
    struct postmortem *server = request->server;
    size_t count = jdwp_read_count(request->in, JDWP_ID_SIZE);
    if (count && !server->instance_counts) {
        server->instance_counts =
            arena_allocate(snapshot_arena(request->vm), server->heap->shapes.count, sizeof(uint64_t));
        visit_reachable(server, count_instances, &(struct search){.counts = server->instance_counts});
    }
    jdwp_write_int(request->out, (int32_t)count);
    while (count--) {
        const struct shape *shape = map_get(&server->heap->shape_by_klass, jdwp_read_id(request->in));
        jdwp_write_long(request->out, shape ? (int64_t)server->instance_counts[shape->index] : 0);
    }
    return JDWP_ERROR_NONE;
}

const struct handler_entry heap_handlers[] = {
    {JDWP_VM_INSTANCE_COUNTS, SUBJECT_NONE, instance_counts},
    {JDWP_TYPE_INSTANCES, SUBJECT_TYPE, instances_or_referrers},
    {JDWP_OBJECT_REFERRING_OBJECTS, SUBJECT_OBJECT, instances_or_referrers},
    {0},
};
