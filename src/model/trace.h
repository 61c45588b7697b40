/*
 * The body of a heap's `trace`, on all of its workers, to be compiled with the heap's own two functions. Each worker
 * takes a batch of edges, asks for their targets ahead of time, and only then reads them. So its cache misses overlap.
 */
#pragma once

#include "model/marks.h"

enum {
    TRACE_BATCH = 256
};

/* An object whose edges are yet to be followed, from `position` on. Part of an array has its end as the `length`. */
struct trace_task {
    struct heap_object object;
    uint32_t number, position;
};

struct trace_worker {
    struct trace *trace;
    struct heap_cursor cursor;
    struct marks *marks;
    const struct marks *at_roots; /* NULL unless the edges are recorded. */
    enum reach reach;
    VECTOR(struct trace_task) tasks;
    uint64_t marked, broken;
    struct traced_edge met[TRACE_BATCH], first[TRACE_BATCH], further[TRACE_BATCH];
};

/* Marks the roots' objects, and calls `work` on each worker. */
void trace_run(struct marks *marks, struct heap *heap, const struct roots *roots, enum reach reach,
               void (*work)(struct trace_worker *worker));
/* Shares tasks with the workers that have none, or waits for some. False once no worker has any. */
bool trace_find_tasks(struct trace_worker *worker);
/* Hands the batch to the recorder, and numbers the tasks from `first_task` on. */
void trace_record(struct trace_worker *worker, size_t first_count, size_t further_count, size_t first_task);

/* The far parts of a long array stay behind, where other workers can get them. */
static inline struct trace_task trace_take_task(struct trace_worker *worker) {
    struct trace_task task = worker->tasks.items[--worker->tasks.count];
    while (UNLIKELY(task.object.length > (uint64_t)task.position + 4 * TRACE_BATCH) &&
           task.object.shape->kind == SHAPE_OBJECT_ARRAY) {
        uint32_t middle = task.position + (task.object.length - task.position) / 2;
        VECTOR_PUSH(&worker->tasks, {task.object, task.number, middle});
        task.object.length = middle;
    }
    return task;
}

static inline ALWAYS_INLINE size_t trace_meet_edges(struct trace_worker *worker, edge_decoder *next_edge) {
    size_t count = 0;
    while (count < TRACE_BATCH && worker->tasks.count) {
        struct trace_task task = trace_take_task(worker);
        struct edge edge;
        while (count < TRACE_BATCH && next_edge(&worker->cursor, &task.object, worker->reach, &task.position, &edge)) {
            heap_prefetch(&worker->cursor, edge.target + 8);
            worker->met[count++] = (struct traced_edge){edge.target, task.number};
        }
        if (count == TRACE_BATCH && heap_may_have_edges_left(&task.object, task.position))
            VECTOR_PUSH(&worker->tasks, task);
    }
    return count;
}

/* Marks the targets of the edges that were met, and makes a task of each that is new. */
static inline ALWAYS_INLINE void trace_follow_edges(struct trace_worker *worker, size_t count,
                                                    object_decoder *object_at) {
    size_t first_count = 0, further_count = 0, first_task = worker->tasks.count;
    for (const struct traced_edge *edge = worker->met; edge < worker->met + count; edge++) {
        struct heap_object object;
        bool is_new = !marks_have(worker->marks, edge->target);
        if (is_new && UNLIKELY(!marks_read(worker->marks, &worker->cursor, edge->target, &object, object_at))) {
            worker->broken++;
        } else if (is_new && marks_claim(worker->marks, edge->target)) {
            if (!heap_is_leaf(&object))
                VECTOR_PUSH(&worker->tasks, {object, first_count, 0});
            worker->first[first_count++] = *edge;
        } else if (worker->at_roots && edge->from && !marks_have(worker->at_roots, edge->target)) {
            worker->further[further_count++] = *edge;
        }
    }
    worker->marked += first_count;
    if (worker->at_roots)
        trace_record(worker, first_count, further_count, first_task);
}

static inline ALWAYS_INLINE void trace_work_with(struct trace_worker *worker, object_decoder *object_at,
                                                 edge_decoder *next_edge) {
    while (trace_find_tasks(worker))
        trace_follow_edges(worker, trace_meet_edges(worker, next_edge), object_at);
}
