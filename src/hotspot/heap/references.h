/*
 * The edges of the object graph. One thread at a time. Under the heap's pause. What they add to shapes lives as long as
 * the heap.
 */
#pragma once

#include "hotspot/heap/heap.h"

/* Fills in the rest of each shape. What the JVM's own loaders hold is appended to `permanent`. Call it once. */
void heap_read_references(struct heap *heap, word_list *permanent);
/* As heap_next_edge(). */
bool vm_heap_next_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                       uint32_t *position, struct edge *out);

/* As heap_is_object(). */
bool vm_heap_is_object(struct heap_cursor *cursor, uint64_t address);
