/* Who waits for whom. A thread waits for one thing at most, so from each thread there is one path. */
#pragma once

#include "analysis/waits/stack_groups.h"
#include "base/arena.h"
#include "model/observation.h"

enum wait_kind {
    WAIT_NONE,
    WAIT_MONITOR,
    WAIT_LOCK,    /* Of java.util.concurrent, held exclusively. */
    WAIT_READERS, /* A read-write lock. It knows only the first of its readers. */
    WAIT_CLASS,   /* To be initialized. */
    WAIT_HOLDERS, /* A StampedLock, or a read-write lock whose first reader has left. Neither knows who holds it. */
    WAIT_JOIN,
    WAIT_FUTURE,  /* A FutureTask that is running. */
    WAIT_WORKER,  /* A task in the queue of a starved pool. The object is the pool. */
    WAIT_CARRIER, /* To run on. */
};

struct wait {
    enum wait_kind kind;
    bool needs_owner; /* Nothing but the owner, or an interrupt, can end it. */
    bool is_timed;
    bool is_momentary; /* The thread is on its way into the wait or out of it. */
    bool is_in_cycle;
    bool may_pass; /* Of the first of a cycle that is no finding. */
    uint64_t object;
    const struct klass *klass;       /* The object's, or the class being initialized. */
    const struct klass *mirrored;    /* What the object stands for, if it is a java.lang.Class. */
    const struct java_thread *owner; /* NULL if no living thread is known to be. */
    const char *ended_owner;         /* The name of an owner that has ended; "" if that is lost. */

    const struct java_thread *end; /* Of one with an owner: the last thread on its path, or the first of a cycle. */
    const struct java_thread *first_behind; /* Of a thread that is an end: all others whose path ends there. */
    const struct java_thread *next_behind;
};

struct wait_graph {
    const struct thread_dump *dump;
    struct wait *waits; /* In step with the dump's threads. */
    thread_list cycles; /* The first thread of each. */
};

/* The names of owners that have ended go into the arena. */
void wait_graph_read(struct inspector *inspector, const struct thread_dump *dump, struct arena *arena,
                     struct wait_graph *out);
/* Finds the cycles and the ends. */
void wait_graph_trace(struct wait_graph *graph);
void wait_graph_free(struct wait_graph *graph);

static inline struct wait *wait_of(const struct wait_graph *graph, const struct java_thread *thread) {
    return &graph->waits[thread - graph->dump->threads.items];
}

/* Whether threads get it one at a time, or all once its owner is done with it: not a result that they wait for. */
static inline bool wait_is_for_lock(const struct wait *wait) {
    return wait->kind >= WAIT_MONITOR && wait->kind <= WAIT_CLASS;
}

static inline bool thread_waits_untimed(const struct java_thread *thread) {
    return thread->status == STATUS_PARKED || thread->status == STATUS_IN_WAIT || thread->status == STATUS_BLOCKED;
}

/* Appends the threads whose path ends at this one, but for the members of a cycle. */
void wait_graph_add_behind(const struct wait_graph *graph, const struct java_thread *end, thread_list *out);
