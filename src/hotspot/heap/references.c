#include "hotspot/heap/references.h"

#include "base/loop_guard.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/frames/frame_references.h"
#include "hotspot/metadata/flat.h"
#include "hotspot/runtime/vm_lock.h"
#include "model/loaders.h"

enum {
    HANDLES_IN_BLOCK = 32
};

static void read_offsets(struct vm *vm, struct shape *shape, offset_list *offsets) {
    struct vm_objects objects = vm_objects_of(vm);
    shape_find_referent(&objects.objects, shape);
    offsets->count = 0;
    REQUIRE(shape->klass);
    for (struct klass *klass = shape->klass; klass; klass = klass->super) {
        klass_read_fields(vm, klass);
        for (const struct java_field *field = klass->fields; field && field < klass->fields + klass->field_count;
             field++) {
            if (field_is_reference(field) && !(field->access & ACC_STATIC) && field->offset != shape->referent &&
                field->offset != shape->discovered && field->offset < shape->size)
                VECTOR_PUSH(offsets, field->offset);
            else if (field->flat && field->offset < shape->size)
                flat_list_references(field->flat, field->offset, offsets);
        }
    }
    shape->reference_count = offsets->count;
    for (size_t i = 0; shape->klass->fields && i < shape->klass->field_count; i++) {
        if (field_is_reference(&shape->klass->fields[i]) && shape->klass->fields[i].access & ACC_STATIC)
            VECTOR_PUSH(offsets, shape->klass->fields[i].offset);
    }
    shape->static_count = offsets->count - shape->reference_count;
    shape->references = arena_copy(snapshot_arena(vm), offsets->items, offsets->count * sizeof *offsets->items);
    shape->statics = shape->references + shape->reference_count;
}

static void read_flat_array(struct heap *heap, struct shape *shape, offset_list *offsets) {
    const struct shape *general = heap->shapes.items[shape->index];
    shape->mirror = general->mirror;
    shape->loader = general->loader;
    shape->is_permanent = general->is_permanent;
    offsets->count = 0;
    if (shape->flat)
        flat_list_references(shape->flat, 0, offsets);
    else
        warn_partial(heap_vm(heap)->warnings,
                     "the flat arrays of %s are not understood, so what they refer to is left out", shape->klass->name);
    shape->reference_count = offsets->count;
    shape->references =
        arena_copy(snapshot_arena(heap_vm(heap)), offsets->items, offsets->count * sizeof *offsets->items);
}

static bool is_built_in_loader(struct vm *vm, uint64_t loader) {
    const struct klass *klass = object_klass(vm, loader);
    return !loader || (klass && loader_is_built_in(klass));
}

static word_list *held_by(struct heap *heap, uint64_t object) {
    word_list *held = map_get(&heap_record(heap)->held_by_object, object);
    if (!held)
        map_put(&heap_record(heap)->held_by_object, object, held = ARENA_NEW(snapshot_arena(heap_vm(heap)), word_list));
    return held;
}

static void add_loader_handles(struct vm *vm, uint64_t loader_data, word_list *out) {
    if (!vm->runtime.has.mirrors_in_loader_handles && vm_word(vm, loader_data + LOADER_DEPENDENCIES_IN_JDK8))
        VECTOR_PUSH(out, vm_word(vm, loader_data + LOADER_DEPENDENCIES_IN_JDK8));
    uint64_t block = vm_word(vm, loader_data + unexported_loader_handles_offset(vm));
    struct loop_guard guard = {0};
    for (; loop_guard_admits(&guard, block); block = vm_word(vm, block + 8 * (HANDLES_IN_BLOCK + 1))) {
        uint64_t used = target_number(vm->target, block + 8 * HANDLES_IN_BLOCK, 4);
        for (uint64_t i = 0; i < MIN_OF(used, HANDLES_IN_BLOCK); i++) {
            uint64_t object = object_from_wide(vm, vm_word(vm, block + 8 * i));
            if (object)
                VECTOR_PUSH(out, object);
        }
    }
    if (guard.has_looped)
        warn_partial(vm->warnings, "a class loader's list of handles is damaged; what it holds may be left out");
}

/* A hidden or anonymous class that can be unloaded on its own has a ClassLoaderData to itself, which its mirror keeps.
 */
static bool stands_alone(struct vm *vm, uint64_t loader_data) {
    const enum vm_entry flag = VM_LOADER_DATA_STANDS_ALONE;
    return vm_has(vm, flag) && vm_get(vm, loader_data, flag);
}

void heap_read_references(struct heap *heap, word_list *permanent) {
    struct vm *vm = heap_vm(heap);
    offset_list offsets = {0};
    struct map holder_by_data = {0};
    VECTOR_EACH (each, &heap->shapes) {
        struct shape *shape = *each;
        uint64_t data = vm_get(vm, shape->klass->address, VM_KLASS_CLASS_LOADER_DATA);
        read_offsets(vm, shape, &offsets);
        shape->mirror = klass_mirror(vm, shape->klass);
        shape->loader = vm_get_object(vm, data, VM_LOADER_DATA_CLASS_LOADER);
        shape->is_permanent = !stands_alone(vm, data) && is_built_in_loader(vm, shape->loader);
        shape->is_loader = klass_is_a(shape->klass, "java.lang.ClassLoader");
        shape->is_plain = shape->is_permanent && !shape->is_loader && !shape->referent && shape->kind != SHAPE_MIRROR &&
                          shape->kind != SHAPE_CHUNK;
        if (!shape->mirror || (stands_alone(vm, data) && shape->kind >= SHAPE_OBJECT_ARRAY))
            continue;
        word_list *holder = map_get(&holder_by_data, data);
        if (!holder) {
            holder =
                shape->is_permanent ? permanent : held_by(heap, stands_alone(vm, data) ? shape->mirror : shape->loader);
            map_put(&holder_by_data, data, holder);
            add_loader_handles(vm, data, holder);
        }
        if (!vm->runtime.has.mirrors_in_loader_handles)
            VECTOR_PUSH(holder, shape->mirror);
    }
    VECTOR_EACH (flat, &heap_record(heap)->flat_shapes)
        read_flat_array(heap, *flat, &offsets);
    /* A loader can hold handles before it has defined any class. */
    struct map seen = {0};
    for (uint64_t data = vm_static(vm, VM_FIRST_LOADER_DATA); data && !map_get(&seen, data);
         data = vm_get(vm, data, VM_LOADER_DATA_NEXT)) {
        map_put(&seen, data, heap);
        uint64_t loader = vm_get_object(vm, data, VM_LOADER_DATA_CLASS_LOADER);
        if (!map_get(&holder_by_data, data) && !stands_alone(vm, data))
            add_loader_handles(vm, data, is_built_in_loader(vm, loader) ? permanent : held_by(heap, loader));
    }
    map_free(&seen);
    map_free(&holder_by_data);
    VECTOR_FREE(&offsets);
}

bool vm_heap_is_object(struct heap_cursor *cursor, uint64_t address) {
    const struct heap *heap = cursor->heap;
    const struct heap_range *range = VECTOR_FLOOR(&heap_record(heap)->ranges, address);
    struct heap_object object;
    return address >= heap->low && address < heap->high && address % heap_record(heap)->alignment == 0 &&
           (!heap_record(heap)->is_walkable || (range && address < range->end)) &&
           vm_heap_object_at(cursor, address, &object) && object.shape->is_loaded;
}

static const word_list *read_chunk(struct heap_cursor *cursor, uint64_t chunk) {
    struct heap *heap = cursor->heap;
    word_list *held = held_by(heap, chunk);
    struct frame_walk walk = {.vm = heap_vm(heap)};
    frame_reference_list references = {0};
    heap->broken_references += frame_walk_chunk(&walk, chunk) != NULL;
    for (size_t i = 0; i < walk.frames.count; i++) {
        frame_references(&walk, i, &references);
        VECTOR_EACH (reference, &references) {
            if (!reference->is_possible || vm_heap_is_object(cursor, reference->object))
                VECTOR_PUSH(held, reference->object);
        }
    }
    words_make_set(held);
    VECTOR_FREE(&references);
    VECTOR_FREE(&walk.frames);
    return held;
}

/* What comes after the fields or elements: `index` counts from 0. Its target may be null. False after the last. */
static bool read_further_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                              uint32_t index, struct edge *out) {
    const struct shape *shape = object->shape;
    if (index == 0) {
        *out = (struct edge){shape->is_permanent ? 0 : shape->mirror, EDGE_CLASS, 0};
        return true;
    }
    if (shape->referent) {
        *out = heap_reference_edge(cursor, object, reach, index == 1);
        return index <= 2;
    }
    const struct shape *mirrored = shape->kind == SHAPE_MIRROR ? vm_heap_mirrored_shape(cursor, object->address) : NULL;
    uint32_t statics = mirrored ? mirrored->static_count : 0;
    if (--index < statics) {
        *out = (struct edge){heap_load(cursor, object->address + mirrored->statics[index]), EDGE_STATIC,
                             mirrored->statics[index]};
        return true;
    }
    if (shape->kind != SHAPE_MIRROR && shape->kind != SHAPE_CHUNK && !shape->is_loader)
        return false;
    vm_lock();
    const word_list *held = map_get(&heap_record(cursor->heap)->held_by_object, object->address);
    if (!held && shape->kind == SHAPE_CHUNK)
        held = read_chunk(cursor, object->address);
    vm_unlock();
    if (!held || index - statics >= held->count)
        return false;
    *out = (struct edge){held->items[index - statics], shape->kind == SHAPE_CHUNK ? EDGE_IN_FRAME : EDGE_HELD, 0};
    return true;
}

/* Each element has the same references. The edge to its class comes last. */
static bool next_edge_of_flat_array(struct heap_cursor *cursor, const struct heap_object *array, uint32_t *position,
                                    struct edge *out) {
    const struct shape *shape = array->shape;
    uint64_t count = MIN_OF((uint64_t)array->length * shape->reference_count, UINT32_MAX - 1);
    while (*position < count) {
        uint32_t element = *position / shape->reference_count,
                 offset = shape->references[*position % shape->reference_count];
        uint64_t target =
            heap_load(cursor, array->address + shape->size + ((uint64_t)element << shape->element_shift) + offset);
        ++*position;
        if (target) {
            *out = (struct edge){target, EDGE_ELEMENT, element};
            return true;
        }
    }
    *out = (struct edge){shape->is_permanent ? 0 : shape->mirror, EDGE_CLASS, 0};
    return (*position)++ == count && out->target;
}

bool vm_heap_next_rare_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                            uint32_t *position, struct edge *out) {
    const struct shape *shape = object->shape;
    if (shape->kind == SHAPE_FLAT_ARRAY)
        return next_edge_of_flat_array(cursor, object, position, out);
    uint32_t count = shape->kind == SHAPE_OBJECT_ARRAY ? object->length : shape->reference_count;
    while (read_further_edge(cursor, object, reach, (*position)++ - count, out)) {
        if (out->target)
            return true;
    }
    return false;
}
