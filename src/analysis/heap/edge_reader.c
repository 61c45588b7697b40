#include "analysis/heap/edge_reader.h"

#include "base/parallel.h"

enum {
    JOB_WEIGHT = 1024, /* About that many edges. */
    FEWEST_PARALLEL_JOBS = 4,
    LOOKAHEAD = 16
};

static void read_job(void *context, size_t worker, size_t number) {
    struct edge_reader *reader = context;
    struct edge_job job = reader->jobs[number];
    struct heap_cursor cursor = reader->cursors[worker];
    cursor.heap = reader->heap;
    for (size_t i = 0; i < job.sources.count; i++) {
        struct edge_source *source = &job.sources.items[i];
        struct edge edge;
        if (i + LOOKAHEAD < job.sources.count)
            heap_prefetch(&cursor, source[LOOKAHEAD].object.address + 16);
        while (heap_may_have_edges_left(&source->object, source->position) &&
               heap_next_edge(&cursor, &source->object, reader->reach, &source->position, &edge))
            VECTOR_PUSH(&job.edges, {.edge = edge, .from = source->from});
    }
    for (size_t i = 0; i < job.edges.count; i++) {
        struct read_edge *each = &job.edges.items[i];
        struct heap_object target;
        if (i + LOOKAHEAD < job.edges.count)
            heap_prefetch(&cursor, each[LOOKAHEAD].edge.target + 8);
        if (!marks_have(reader->marks, each->edge.target) &&
            marks_read(reader->marks, &cursor, each->edge.target, &target, heap_object_at)) {
            each->shape = target.shape;
            each->size = target.size;
        }
    }
    reader->jobs[number] = job;
    reader->cursors[worker] = cursor;
}

void edge_reader_flush(struct edge_reader *reader) {
    size_t count = MIN_OF(reader->full_jobs + 1, EDGE_JOBS);
    if (count >= FEWEST_PARALLEL_JOBS)
        parallel_for(MIN_OF(reader->heap->workers, count / 2), count, read_job, reader);
    for (size_t i = 0; i < count; i++) {
        struct edge_job *job = &reader->jobs[i];
        if (count < FEWEST_PARALLEL_JOBS)
            read_job(reader, 0, i);
        reader->take(reader->context, job->edges.items, job->edges.count);
        job->sources.count = job->edges.count = job->weight = 0;
    }
    reader->full_jobs = 0;
}

void edge_reader_add(struct edge_reader *reader, const struct heap_object *object, uint32_t from) {
    bool is_array = object->shape->kind == SHAPE_OBJECT_ARRAY;
    struct edge_source source = {*object, from, 0};
    do {
        struct edge_job *job = &reader->jobs[reader->full_jobs];
        if (is_array)
            source.object.length = MIN_OF(object->length, (uint64_t)source.position + JOB_WEIGHT);
        VECTOR_PUSH(&job->sources, source);
        job->weight += 1 + (is_array ? source.object.length - source.position : object->shape->reference_count);
        source.position = source.object.length;
        if (job->weight >= JOB_WEIGHT && ++reader->full_jobs == EDGE_JOBS)
            edge_reader_flush(reader);
    } while (is_array && source.position < object->length);
}

void edge_reader_free(struct edge_reader *reader) {
    for (size_t i = 0; i < EDGE_JOBS; i++) {
        VECTOR_FREE(&reader->jobs[i].sources);
        VECTOR_FREE(&reader->jobs[i].edges);
        heap_cursor_free(&reader->cursors[i]);
    }
}
