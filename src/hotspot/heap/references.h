/* The edges of the object graph. One thread at a time. */
#pragma once

#include "hotspot/heap/heap.h"

enum edge_kind {
    EDGE_FIELD,
    EDGE_STATIC,
    EDGE_ELEMENT,
    EDGE_CLASS,    /* From an object to its class, if that can be unloaded. */
    EDGE_HELD,     /* From a loader or class to what the VM keeps for it. */
    EDGE_IN_FRAME, /* From a stack chunk. */
};

struct edge {
    uint64_t target;
    enum edge_kind kind;
    uint32_t place; /* A field's offset, or an element's index. */
};

/* Fills in the rest of each shape. What the JVM's own loaders hold is appended to `permanent`. Call it once. */
void heap_read_references(struct heap *heap, word_list *permanent);
/* Gives the object's next non-null reference; `*position` starts at 0. False after the last. */
bool heap_next_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach, uint32_t *position,
                    struct edge *out);

/* False only if heap_next_edge() would give no more. */
static inline bool heap_may_have_edges_left(const struct heap_object *object, uint32_t position) {
    const struct shape *shape = object->shape;
    return !shape->is_plain || position < (shape->kind == SHAPE_OBJECT_ARRAY ? object->length : shape->reference_count);
}

static inline bool heap_is_leaf(const struct heap_object *object) {
    return !heap_may_have_edges_left(object, 0);
}

/* Whether a value that may be no reference at all is the address of an object. */
bool heap_is_object(struct heap_cursor *cursor, uint64_t address);
/* The field at an offset of an instance, or with `is_static` of the class's mirror. May be NULL. */
const struct java_field *heap_field_at(const struct shape *shape, uint32_t offset, bool is_static);
