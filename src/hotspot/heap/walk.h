/*
 * Walking the heap from object to object, on all cores, where the collector allows it. Under the heap's pause. A
 * visitor's objects are valid during its call, and the outcome tells what was skipped.
 */
#pragma once

#include "hotspot/heap/heap.h"

struct walk_outcome {
    uint64_t bytes_not_understood;
    bool met_unloaded_classes; /* Probably: the walk broke where a collector keeps dead objects after unloading. */
};

/* Visits live and dead objects alike, but none of a class that is not loaded. The heap must be walkable. */
struct walk_outcome heap_walk(struct heap *heap, const char *progress_label, heap_visitor *visit, void *context);
