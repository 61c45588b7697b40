/*
 * Finding the objects that can be reached, and visiting them. Under the heap's pause. The marks are the caller's. A
 * reference that leads to no object is counted in the heap, and not followed.
 */
#pragma once

#include "hotspot/heap/heap.h"

/* Marks all that can be reached from the roots. */
void marks_trace(struct marks *marks, struct heap *heap, const struct roots *roots, enum reach reach);
/* Visits the marked objects as heap_walk() does. */
void marks_walk(struct marks *marks, struct heap *heap, const char *progress_label, heap_visitor *visit, void *context);
/* Warns if a trace has met references that lead to no object. */
void heap_warn_if_broken(const struct heap *heap);
