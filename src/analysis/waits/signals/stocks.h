/*
 * Semaphores, queues and locks that have nothing left for callers who only try. Such callers are turned away at once
 * or soon, so no thread need be waiting. Their stocks are kept apart from the things that threads wait for.
 */
#pragma once

#include "analysis/waits/source.h"

struct stock {
    struct stock *next;
    enum finding_kind finding;
    uint64_t key;          /* Of its field, so the same in every look. */
    uint64_t progress;     /* It differs between two looks if work went on. */
    uint64_t object, sync; /* The second may be 0. */
    const struct klass *klass;
    const char *title, *details, *advice;
    bool is_lost; /* The code shows that nothing is going to refill it. Otherwise it may only be busy. */
    const struct java_thread *holder; /* May be NULL. */
    struct lock_watch watch;          /* If it has a `sync`. */
    enum motion motion;
};

/* After the sources of waits. It sets the graph's `first_stock`. */
void stocks_read(struct wait_reader *reader);
/* Between two looks. Returns false once there is nothing left to see. */
bool stocks_sample(struct wait_graph *graph, struct probe *probe);
/* Sets the motion of the later ones. */
void stocks_compare(const struct wait_graph *earlier, struct wait_graph *later);
