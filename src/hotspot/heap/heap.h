/*
 * The Java heap as objects. A cursor serves one thread, and while cursors run in parallel the vm is theirs alone.
 */
#pragma once

#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"

#include <pthread.h>

enum shape_kind {
    SHAPE_INSTANCE,
    SHAPE_MIRROR,
    SHAPE_CHUNK,
    SHAPE_OBJECT_ARRAY,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_FLAT_ARRAY /* Of value objects. Its `references` are those within each element. */
};

/* Each includes those before it. */
enum reach {
    REACH_STRONG,
    REACH_SOFT, /* And what only awaits being found by the collector and finalized. */
    REACH_WEAK, /* And phantom. */
};

/* What the objects of one class look like. */
struct shape {
    struct klass *klass;
    uint32_t index; /* In heap->shapes. */
    enum shape_kind kind;
    uint32_t size; /* Of an instance, or of the header of an array or chunk. */
    uint32_t element_shift;
    const struct flat_type *flat; /* The elements of a flat array; NULL if they are not understood. */
    bool is_loaded; /* False for a class of the shared archive that the program has not used; the JVM hides those. */

    /* The rest is set by heap_read_references(). */
    uint32_t reference_count, static_count;
    const uint32_t *references, *statics; /* Offsets; statics lie in the mirror. */
    uint32_t referent, discovered, next;  /* Offsets in a java.lang.ref.Reference; else 0. */
    bool is_finalizer;
    enum reach referent_reach;
    uint64_t mirror, loader;
    bool is_loader;
    bool is_plain;     /* Its objects have no edges but their fields or elements. */
    bool is_permanent; /* Its loader is one of the JVM's own, so it is never unloaded. */
};

struct heap {
    struct vm *vm;
    size_t workers;
    uint64_t alignment;
    uint64_t low, high;            /* Every object lies between. */
    uint64_t largest_object;       /* No object in a core is larger than the core. */
    VECTOR(struct shape *) shapes; /* Of the loaded classes. */
    /* Each shares the class and index of its general array class, which is among the shapes above. */
    VECTOR(struct shape *) flat_shapes;
    struct map shape_by_klass;
    bool lacks_classes; /* Some that are loaded cannot be read. */
    uint32_t mirror_size_offset, mirror_klass_offset, chunk_size_offset;
    uint64_t archive, archive_end; /* Of shared classes. */
    bool is_walkable;
    heap_range_list ranges; /* Sorted. */

    pthread_mutex_t mutex; /* For the next field, and for the vm. */
    struct map unloaded_shapes;

    struct map held_by_object; /* To a word_list: what the VM holds for a loader, hidden class or stack chunk. */
    uint64_t broken_references;
};

struct heap_object {
    uint64_t address, size;
    const struct shape *shape;
    uint32_t length; /* Of an array. */
};

struct heap_cursor {
    struct heap *heap;
    uint64_t start, end;
    const uint8_t *bytes;
    size_t window; /* How much of a process to read at a time. */
    struct buffer scratch, joined;
};

/* Under a pause. */
struct heap *heap_open(struct vm *vm);
void heap_close(struct heap *heap);
/* NULL if the address is no Klass of the shared archive. */
const struct shape *heap_shape_of_unloaded(struct heap *heap, uint64_t address);

void heap_cursor_free(struct heap_cursor *cursor);
const uint8_t *heap_cursor_move(struct heap_cursor *cursor, uint64_t address, size_t size);

/* Valid until the cursor's next call; NULL if the bytes are not all there. */
static inline const uint8_t *heap_bytes(struct heap_cursor *cursor, uint64_t address, size_t size) {
    if (LIKELY(address >= cursor->start && address + size <= cursor->end && address < cursor->end))
        return cursor->bytes + (address - cursor->start);
    return heap_cursor_move(cursor, address, size);
}

/* For a walk that goes forwards from the address. */
static inline void heap_prefetch(const struct heap_cursor *cursor, uint64_t address) {
    enum {
        AHEAD = 1024
    };
    if (address >= cursor->start && address + AHEAD < cursor->end)
        __builtin_prefetch(cursor->bytes + (address - cursor->start) + AHEAD);
}

/* Of 4 or 8 bytes; 0 if they are not there. */
static inline uint64_t heap_number(struct heap_cursor *cursor, uint64_t address, size_t size) {
    const uint8_t *bytes = heap_bytes(cursor, address, size);
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (bytes && size == 8)
        memcpy(&wide, bytes, 8);
    else if (bytes)
        memcpy(&narrow, bytes, 4);
    return wide | narrow;
}

/* The object that a reference field's bytes mean. */
static inline uint64_t heap_decode(const struct heap *heap, uint64_t value) {
    struct vm *vm = heap->vm;
    if (value && vm->oops.is_on)
        value = vm->oops.base + (value << vm->oops.shift);
    return UNLIKELY(vm->collector->resolve && value) ? vm->collector->resolve(vm, value) : value;
}

static inline uint64_t heap_load(struct heap_cursor *cursor, uint64_t slot) {
    return heap_decode(cursor->heap, heap_number(cursor, slot, cursor->heap->vm->reference_size));
}

/* The size of a mirror or chunk, which each have their own; 0 if it makes no sense. */
uint64_t heap_special_size(struct heap_cursor *cursor, uint64_t address, const struct shape *shape);

/* False if no object of a known class starts there. */
static inline __attribute__((always_inline)) bool heap_object_at(struct heap_cursor *cursor, uint64_t address,
                                                                 struct heap_object *out) {
    struct heap *heap = cursor->heap;
    const struct vm *vm = heap->vm;
    uint64_t klass = vm->compact_klass_shift ? heap_number(cursor, address, 8) >> vm->compact_klass_shift
                                             : heap_number(cursor, address + 8, vm->klasses.is_on ? 4 : 8);
    if (!klass)
        return false;
    if (vm->klasses.is_on)
        klass = vm->klasses.base + (klass << vm->klasses.shift);
    const struct shape *shape = map_get(&heap->shape_by_klass, klass);
    if (UNLIKELY(!shape) && !(shape = heap_shape_of_unloaded(heap, klass)))
        return false;
    *out = (struct heap_object){address, shape->size, shape, 0};
    if (shape->kind >= SHAPE_OBJECT_ARRAY) {
        out->length = heap_number(cursor, address + vm->array_length_offset, 4);
        out->size = ALIGN_UP(shape->size + ((uint64_t)out->length << shape->element_shift), heap->alignment);
    } else if (UNLIKELY(shape->kind != SHAPE_INSTANCE)) {
        out->size = heap_special_size(cursor, address, shape);
    }
    return out->size - 1 < heap->largest_object && out->length <= INT32_MAX;
}

/* The class that a mirror stands for; NULL for a primitive type or a class that is not loaded. */
static inline const struct shape *heap_mirrored_shape(struct heap_cursor *cursor, uint64_t mirror) {
    return map_get(&cursor->heap->shape_by_klass, heap_number(cursor, mirror + cursor->heap->mirror_klass_offset, 8));
}
