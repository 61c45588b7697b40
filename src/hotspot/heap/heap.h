/*
 * HotSpot's objects behind the model's heap. While cursors run in parallel the vm is theirs alone. A heap reads only
 * under the pause in which it was opened. Its shapes live until it is closed.
 */
#pragma once

#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/heap/vm_objects.h"
#include "model/marks.h"

/* What lies behind each struct heap that this layer gives out. */
struct heap_record {
    struct heap heap;
    struct vm *vm;
    struct vm_objects objects;
    struct heap_options options;
    uint64_t alignment;
    uint64_t largest_object; /* No object in a core is larger than the core. */
    uint32_t mirror_size_offset, mirror_klass_offset, chunk_size_offset;
    uint64_t archive, archive_end; /* Of shared classes. */
    bool is_walkable;
    heap_range_list ranges;   /* Sorted. */
    struct walk_watch *watch; /* Set by whoever has the heap walked while the JVM runs. */

    /* These two are under vm_lock(). */
    struct map unloaded_shapes;
    struct map held_by_object; /* To a word_list: what the VM holds for a loader, hidden class or stack chunk. */

    /* Each shares the class and index of its general array class, which is among the heap's shapes. */
    VECTOR(struct shape *) flat_shapes;
    bool has_roots;
    struct roots roots;
    struct marks marks; /* Of the objects that a visit covers, unless it covers all. */
};

static inline struct heap_record *heap_record(const struct heap *heap) {
    return (struct heap_record *)heap;
}

static inline struct vm *heap_vm(const struct heap *heap) {
    return heap_record(heap)->vm;
}

/* Under a pause. The operations are left to vm_heap_open(). */
struct heap *heap_record_open(struct vm *vm, struct heap_options options);
void heap_record_close(struct heap *heap);
const uint8_t *heap_cursor_move(struct heap_cursor *cursor, uint64_t address, size_t size);

/* NULL if the address is no Klass of the shared archive. */
const struct shape *heap_shape_of_unloaded(struct heap *heap, uint64_t address);

/* For a walk that goes forwards from the address. */
static inline void heap_prefetch_ahead(const struct heap_cursor *cursor, uint64_t address) {
    heap_prefetch(cursor, address + 1024);
}

/* The size of a mirror or chunk, which each have their own; 0 if it makes no sense. */
uint64_t heap_special_size(struct heap_cursor *cursor, uint64_t address, const struct shape *shape);

/* False if no object of a known class starts there. */
static inline __attribute__((always_inline)) bool vm_heap_object_at(struct heap_cursor *cursor, uint64_t address,
                                                                    struct heap_object *out) {
    struct heap *heap = cursor->heap;
    const struct vm *vm = heap_vm(heap);
    uint64_t klass = vm->runtime.compact_klass_shift
                         ? heap_number(cursor, address, 8) >> vm->runtime.compact_klass_shift
                         : heap_number(cursor, address + 8, vm->runtime.klasses.is_on ? 4 : 8);
    if (!klass)
        return false;
    if (vm->runtime.klasses.is_on)
        klass = vm->runtime.klasses.base + (klass << vm->runtime.klasses.shift);
    const struct shape *shape = map_get(&heap->shape_by_klass, klass);
    if (UNLIKELY(!shape) && !(shape = heap_shape_of_unloaded(heap, klass)))
        return false;
    *out = (struct heap_object){address, shape->size, shape, 0};
    if (shape->kind >= SHAPE_OBJECT_ARRAY) {
        out->length = heap_number(cursor, address + vm->runtime.array_length_offset, 4);
        out->size =
            ALIGN_UP(shape->size + ((uint64_t)out->length << shape->element_shift), heap_record(heap)->alignment);
    } else if (UNLIKELY(shape->kind != SHAPE_INSTANCE)) {
        out->size = heap_special_size(cursor, address, shape);
    }
    return out->size - 1 < heap_record(heap)->largest_object && out->length <= INT32_MAX;
}

/* The class that a mirror stands for; NULL for a primitive type or a class that is not loaded. */
static inline const struct shape *vm_heap_mirrored_shape(struct heap_cursor *cursor, uint64_t mirror) {
    return map_get(&cursor->heap->shape_by_klass,
                   heap_number(cursor, mirror + heap_record(cursor->heap)->mirror_klass_offset, 8));
}
