/* What only a whole heap can tell about the things that threads wait for. */
#pragma once

#include "analysis/waits/waits.h"
#include "model/heap.h"

/* Whether a thing that matters wants the heap, and has not been seen to move. The graph is traced. */
bool wait_graph_wants_heap(const struct wait_graph *graph);
/* The heap was opened with `frames_in_chunks`, and may be of a later moment. Trace the graph again afterwards. */
void wait_graph_add_heap(struct wait_graph *graph, struct heap *heap);
