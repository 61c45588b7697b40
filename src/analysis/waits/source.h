/*
 * A source of waits knows some kind of thing. It looks through the threads, makes a thing for each that it finds, and
 * sets the waits (waits.h). It judges nothing: tracing, the comparison of two looks and the findings are common to all.
 * Sources are listed in sources.c and run in that order, so a later one may replace a wait with a better one.
 */
#pragma once

#include "analysis/waits/waits.h"
#include "model/heap.h"

struct wait_reader {
    struct wait_graph *graph;
    const struct thread_dump *dump;
    struct arena *arena;
    struct objects *objects;        /* NULL if the evidence has none. Sources that need them are then not run. */
    struct inspector *inspector;    /* Any of its functions may be NULL. */
    const struct observation *seen; /* NULL in the reading of a heap. */
    /*
     * NULL, but in the reading that follows if a thing that `wants_heap` stands still. Addresses and threads are then
     * those of the copy, and nearby.h searches much further. What the source says of the thing there replaces what it
     * said before. The two are matched by their waiters, or else by their key.
     */
    struct heap *heap;

    struct map thread_by_object;
    struct nearby *nearby;
    struct inventory *inventory;
    struct map class_by_name; /* Of the methods on the stacks, by its hash. */
    struct map consumer_by_queue;
    size_t code_steps;
};

/* For how long a wait that only stacks show must stand still. */
#define OUTLINE_STILL_SECONDS 1.0

typedef void wait_source(struct wait_reader *reader);

/* Runs the sources. The graph has been started, and is not yet traced afterwards. `seen` or `heap` is NULL. */
void wait_graph_read(struct wait_graph *graph, struct inspector *inspector, const struct observation *seen,
                     struct heap *heap);

/* As wait_graph_set(), for a wait that an interrupt ends. */
struct wait *reader_set_wait(struct wait_reader *reader, const struct java_thread *thread, struct thing *thing);
/* The living thread of a java.lang.Thread, or NULL. */
const struct java_thread *reader_thread_of(struct wait_reader *reader, uint64_t object);
/* Makes a java.lang.Thread a holder, or the ended owner. False if it is neither living nor known to have ended. */
bool reader_add_holder(struct wait_reader *reader, struct thing *thing, uint64_t thread_object);
/* The name of any java.lang.Thread, or else its number. */
const char *reader_thread_name(struct wait_reader *reader, uint64_t thread_object);
/* What a java.lang.ThreadLocal has for the thread, or 0. */
uint64_t reader_thread_local(struct wait_reader *reader, const struct java_thread *thread, uint64_t local);
/* The object on which the thread is parked or in Object.wait(), or NULL. It has a class. */
const struct lock *thread_blocker(const struct java_thread *thread);
