/*
 * What keeps objects alive from outside the heap. Under the heap's pause. The caller frees them with roots_free().
 * Those that cannot be read are left out with a warning.
 */
#pragma once

#include "hotspot/heap/heap.h"
#include "hotspot/threads/thread_dump.h"

/* Also prepares the heap for vm_heap_next_edge(). */
void roots_read(struct heap *heap, struct heap_options options, struct roots *out);
