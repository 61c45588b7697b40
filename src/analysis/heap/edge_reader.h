/*
 * Reads the edges of many objects, and the headers of their targets, on all of the heap's workers. That is where a
 * search waits for memory. The edges come out in the order of the objects, so the search stays the same on any machine.
 */
#pragma once

#include "model/marks.h"

enum {
    EDGE_JOBS = 128
};

struct read_edge {
    struct edge edge;
    const struct shape *shape; /* NULL if the target was marked already, or is no object. */
    uint64_t size;
    uint32_t from;
};

struct edge_source {
    struct heap_object object; /* Part of a long array has its end as the `length`. */
    uint32_t from, position;
};

struct edge_job {
    VECTOR(struct edge_source) sources;
    VECTOR(struct read_edge) edges;
    size_t weight;
};

/* Set the first five, and zero the rest. */
struct edge_reader {
    struct heap *heap;
    const struct marks *marks;
    enum reach reach;
    /* Runs on the caller's thread. It may mark objects, but not add any to the reader. */
    void (*take)(void *context, const struct read_edge *edges, size_t count);
    void *context;

    struct edge_job jobs[EDGE_JOBS];
    size_t full_jobs;
    struct heap_cursor cursors[EDGE_JOBS];
};

/* `from` comes back with each of the object's edges, now or by the next flush. */
void edge_reader_add(struct edge_reader *reader, const struct heap_object *object, uint32_t from);
void edge_reader_flush(struct edge_reader *reader);
void edge_reader_free(struct edge_reader *reader);
