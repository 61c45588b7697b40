/* The sources of waits for what records no owner. They take the threads that no other source has explained. */
#pragma once

#include "analysis/waits/source.h"

/* Latches, semaphores, queues, futures, barriers, conditions, Object.wait() and parks. */
void signals_read(struct wait_reader *reader);
/* PipedInputStream and PipedReader. */
void piped_streams_read(struct wait_reader *reader);
/* Rows that another transaction of an embedded H2 has locked. */
void row_locks_read(struct wait_reader *reader);
/* Full ring buffers of the Disruptor. */
void ring_buffers_read(struct wait_reader *reader);
/* Periodic tasks that an exception has ended, if the program keeps their futures. It sets `dead_task`. */
void periodic_tasks_read(struct wait_reader *reader);
/* Shutdown hooks that are waited for. */
void hooks_read(struct wait_reader *reader);
/* The same without objects, when it is not known which thread is the hook. */
void hooks_outline(struct wait_reader *reader);

/*
 * Proves, where it can, that nothing will wake the waiters of the signals that want the heap. `copy` is the graph that
 * was read from the heap, and is traced.
 */
void signals_settle(struct wait_graph *graph, const struct wait_graph *copy, struct heap *heap);

/* For how long a wait that wakes every second must stand still. */
#define POLLED_STILL_SECONDS 1.2

/* The `data` of a WAIT_SIGNAL thing. It is NULL if the source words all by itself. */
struct signal_facts {
    const char *deed;      /* What would end the wait: "count it down". */
    const char *state;     /* A sentence, or NULL. */
    bool is_examined;      /* The threads that could do so were looked for. */
    const char *neighbour; /* Names threads that hold it, though no code of theirs was seen to do so. May be NULL. */
};
