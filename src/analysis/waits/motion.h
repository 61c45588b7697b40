/* Whether waits have moved between two looks. Stacks do not tell, as each round of a loop looks alike. */
#pragma once

#include "analysis/waits/waits.h"

/* Marks the threads that findings could turn on. The graph is traced. */
void motion_mark(struct wait_graph *graph, struct inspector *inspector);
void motion_mark_threads(struct wait_graph *graph, struct inspector *inspector, const thread_list *threads);
/* Sets the motion of the later graph's things, and of its marked threads. Both are traced. */
void motion_compare(const struct wait_graph *earlier, struct wait_graph *later, double seconds);
/* Replaces what the graph says of the things that want the heap with what a reading of the heap has said. */
void wait_graph_adopt(struct wait_graph *graph, const struct wait_graph *copy);

/* Of a marked thread: its time limit is one that no pause between two tries, and no step of ordinary work, would have.
 */
static inline bool wait_is_long(const struct wait *wait) {
    return wait->mark.timeout > 10;
}

/* A virtual thread's new wait looks the same as an old one whose objects a collection has moved. */
static inline bool wait_may_be_new(const struct wait *wait) {
    return wait->is_marked && wait->motion == MOTION_UNKNOWN && !wait->holds_the_same;
}

/* Nobody waits that long for a step of ordinary work. */
#define HOPELESS_SLEEP_SECONDS 120
