/*
 * The edges of the object graph. Under the heap's pause. What they add to shapes lives as long as
 * the heap.
 */
#pragma once

#include "hotspot/heap/heap.h"

/* Fills in the rest of each shape. What the JVM's own loaders hold is appended to `permanent`. Call it once. */
void heap_read_references(struct heap *heap, word_list *permanent);
/* The edges of a flat array, and those that come after an object's fields or elements. */
bool vm_heap_next_rare_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                            uint32_t *position, struct edge *out);

/* As heap_next_edge(). */
static inline ALWAYS_INLINE bool vm_heap_next_edge(struct heap_cursor *cursor, const struct heap_object *object,
                                                   enum reach reach, uint32_t *position, struct edge *out) {
    const struct shape *shape = object->shape;
    if (UNLIKELY(shape->kind == SHAPE_FLAT_ARRAY))
        return vm_heap_next_rare_edge(cursor, object, reach, position, out);
    bool is_array = shape->kind == SHAPE_OBJECT_ARRAY;
    uint32_t count = is_array ? object->length : shape->reference_count;
    while (*position < count) {
        uint32_t index = (*position)++;
        uint64_t offset = is_array ? shape->size + ((uint64_t)index << shape->element_shift) : shape->references[index];
        uint64_t target = heap_load(cursor, object->address + offset);
        if (target) {
            *out = (struct edge){target, is_array ? EDGE_ELEMENT : EDGE_FIELD, is_array ? index : (uint32_t)offset};
            return true;
        }
    }
    return UNLIKELY(!shape->is_plain) && vm_heap_next_rare_edge(cursor, object, reach, position, out);
}

/* As heap_is_object(). */
bool vm_heap_is_object(struct heap_cursor *cursor, uint64_t address);
