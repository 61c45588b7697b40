#include "hotspot/heap/heap.h"

#include "base/cstring.h"
#include "base/parallel.h"
#include "hotspot/metadata/flat.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/runtime/vm_lock.h"
#include "hotspot/threads/platform_thread.h"

enum {
    DEFAULT_WINDOW = 2 * PAGE_BYTES,
    LARGEST_MIRROR_WORDS = 1 << 20
};

static struct shape *new_shape(struct heap *heap, struct klass *klass) {
    struct vm *vm = heap_vm(heap);
    struct shape *shape = ARENA_NEW(snapshot_arena(vm), struct shape);
    shape->klass = klass;
    if (klass->is_array) {
        bool holds_objects = klass_record(klass)->layout_helper >> vm_constant(vm, VM_ARRAY_TAG_SHIFT) % 32 ==
                             (int32_t)vm_constant(vm, VM_ARRAY_TAG_OF_REFERENCES);
        shape->kind = holds_objects ? SHAPE_OBJECT_ARRAY : SHAPE_PRIMITIVE_ARRAY;
        shape->size = klass_array_header_size(klass);
        shape->element_shift = klass_array_element_shift(klass);
        return shape;
    }
    shape->size = klass_record(klass)->layout_helper & ~7;
    if (string_equals(klass->name, "java.lang.Class"))
        shape->kind = SHAPE_MIRROR;
    const struct java_field *size =
        string_equals(klass->name, "jdk.internal.vm.StackChunk") ? klass_field(vm, klass, "size") : NULL;
    if (size) {
        shape->kind = SHAPE_CHUNK;
        heap_record(heap)->chunk_size_offset = size->offset;
    }
    return shape;
}

/* To Java code, the arrays of all refined classes are of the general one. */
static void add_refined(struct heap *heap, struct klass *refined) {
    struct vm *vm = heap_vm(heap);
    struct shape *shape = map_get(&heap->shape_by_klass, klass_record(refined)->general->address);
    if (shape && klass_record(refined)->has_flat_elements) {
        shape = arena_copy(snapshot_arena(vm), shape, sizeof *shape);
        shape->kind = SHAPE_FLAT_ARRAY;
        shape->flat = flat_type_of_array(vm, refined->address);
        VECTOR_PUSH(&heap_record(heap)->flat_shapes, shape);
    }
    if (!shape)
        return;
    shape->size = klass_array_header_size(refined);
    shape->element_shift = klass_array_element_shift(refined);
    map_put(&heap->shape_by_klass, refined->address, shape);
}

static void read_shapes(struct heap *heap) {
    klass_list klasses = {0};
    heap->lacks_classes = !klasses_read(heap_vm(heap), &klasses);
    VECTOR_EACH (klass, &klasses) {
        if (klass_record(*klass)->general)
            continue;
        struct shape *shape = new_shape(heap, *klass);
        shape->index = heap->shapes.count;
        shape->is_loaded = true;
        VECTOR_PUSH(&heap->shapes, shape);
        map_put(&heap->shape_by_klass, (*klass)->address, shape);
    }
    VECTOR_EACH (klass, &klasses) {
        if (klass_record(*klass)->general)
            add_refined(heap, *klass);
    }
    VECTOR_FREE(&klasses);
}

static uint64_t resolve(const struct heap *heap, uint64_t reference) {
    return heap_vm(heap)->runtime.collector->resolve(heap_vm(heap), reference);
}

struct heap *heap_record_open(struct vm *vm, struct heap_options options) {
    REQUIRE(vm_is_paused(vm));
    /* This may let a thread run for an instant, so it comes before the heap's bounds are read. */
    platform_thread_list threads = {0};
    platform_threads_list(vm, &threads);
    VECTOR_FREE(&threads);

    struct heap_record *record = memory_allocate(1, sizeof *record);
    uint64_t alignment = vm_flag_number(vm, XX_OBJECT_ALIGNMENT_IN_BYTES);
    *record = (struct heap_record){
        .vm = vm,
        .objects = vm_objects_of(vm),
        .options = options,
        .alignment = alignment >= 8 && alignment <= 256 && !(alignment & (alignment - 1)) ? alignment : 8,
        .largest_object = vm->target->is_live ? INT64_MAX : vm->target->core_size,
        .mirror_size_offset = vm_static(vm, VM_MIRROR_OOP_SIZE_OFFSET),
        .mirror_klass_offset = vm_static(vm, VM_MIRROR_KLASS_OFFSET),
        .is_walkable = vm->runtime.collector->list_ranges,
    };
    struct heap *heap = &record->heap;
    *heap = (struct heap){
        .memory = shared_arena_hold(vm->snapshot.memory),
        .jvm = &vm->runtime.facts,
        .objects = &record->objects.objects,
        /* Following a forwarded reference goes through the vm, unless its bytes lie in a file. */
        .workers = vm->runtime.collector->resolve && vm->target->is_live ? 1 : parallel_workers(),
        .reference_size = vm->runtime.reference_size,
        .reference_shift = vm->runtime.oops.shift,
        .reference_base = vm->runtime.oops.base,
        .resolve = vm->runtime.collector->resolve ? resolve : NULL,
        .is_collecting = vm->snapshot.is_collecting,
    };
    collector_find_bounds(vm, &heap->low, &heap->high);
    if (vm_has(vm, VM_ARCHIVE_START)) {
        heap_record(heap)->archive = vm_static(vm, VM_ARCHIVE_START);
        heap_record(heap)->archive_end = vm_static(vm, VM_ARCHIVE_END);
    } else if (vm->runtime.has.archived_objects && vm_flag_number(vm, XX_USE_SHARED_SPACES)) {
        heap_record(heap)->archive_end = UINT64_MAX;
    }
    read_shapes(heap);
    if (heap_record(heap)->is_walkable)
        vm->runtime.collector->list_ranges(vm, &heap_record(heap)->ranges);
    VECTOR_SORT(&heap_record(heap)->ranges, words_compare_first);
    return heap;
}

void heap_record_close(struct heap *heap) {
    roots_free(&heap_record(heap)->roots);
    marks_close(&heap_record(heap)->marks);
    MAP_EACH (entry, &heap_record(heap)->held_by_object)
        VECTOR_FREE((word_list *)entry->value);
    map_free(&heap_record(heap)->held_by_object);
    map_free(&heap->shape_by_klass);
    map_free(&heap_record(heap)->unloaded_shapes);
    VECTOR_FREE(&heap->shapes);
    VECTOR_FREE(&heap_record(heap)->flat_shapes);
    VECTOR_FREE(&heap_record(heap)->ranges);
    shared_arena_release(&heap->memory);
    free(heap);
}

const struct shape *heap_shape_of_unloaded(struct heap *heap, uint64_t address) {
    /* Any other class that is in no list has been unloaded, and what is left of it cannot be trusted. */
    if (address % 8 || address < heap_record(heap)->archive || address >= heap_record(heap)->archive_end)
        return NULL;
    vm_lock();
    uint64_t faults = heap_vm(heap)->target->fault_count;
    struct shape *shape = map_get(&heap_record(heap)->unloaded_shapes, address);
    struct klass *klass = shape ? NULL : klass_at(heap_vm(heap), address);
    if (klass)
        map_put(&heap_record(heap)->unloaded_shapes, address, shape = new_shape(heap, klass));
    heap_vm(heap)->target->fault_count = faults;
    vm_unlock();
    return shape;
}

/* An object can lie across two segments of a core. */
static const uint8_t *join(struct heap_cursor *cursor, uint64_t address, size_t size) {
    cursor->joined.length = 0;
    while (cursor->joined.length < size) {
        size_t part = size - cursor->joined.length;
        const uint8_t *bytes =
            target_span(heap_vm(cursor->heap)->target, address + cursor->joined.length, &part, &cursor->scratch);
        if (!part)
            return NULL;
        buffer_append(&cursor->joined, bytes, part);
    }
    return (const uint8_t *)cursor->joined.data;
}

const uint8_t *heap_cursor_move(struct heap_cursor *cursor, uint64_t address, size_t size) {
    const struct target *target = heap_vm(cursor->heap)->target;
    cursor->start = target_span_start(target, address);
    size_t available = target->is_live ? MAX_OF(MAX_OF(cursor->window, DEFAULT_WINDOW), size + PAGE_BYTES) : SIZE_MAX;
    cursor->bytes = target_span(target, cursor->start, &available, &cursor->scratch);
    cursor->end = cursor->start + available;
    if (address < cursor->end && size <= cursor->end - address)
        return cursor->bytes + (address - cursor->start);
    bool has_start = address < cursor->end;
    cursor->end = cursor->start;
    return has_start ? join(cursor, address, size) : NULL;
}

uint64_t heap_special_size(struct heap_cursor *cursor, uint64_t address, const struct shape *shape) {
    const struct heap *heap = cursor->heap;
    if (shape->kind == SHAPE_MIRROR) {
        uint64_t words = heap_number(cursor, address + heap_record(heap)->mirror_size_offset, 4);
        return words * 8 >= shape->size && words <= LARGEST_MIRROR_WORDS
                   ? ALIGN_UP(words * 8, heap_record(heap)->alignment)
                   : 0;
    }
    /* After a chunk's stack comes room for a bitmap with a bit for each possible reference. */
    uint64_t stack_bytes = 8 * heap_number(cursor, address + heap_record(heap)->chunk_size_offset, 4);
    uint64_t bitmap_bytes = ALIGN_UP(stack_bytes / heap_vm(heap)->runtime.reference_size, 64) / 8;
    return ALIGN_UP(shape->size + stack_bytes + bitmap_bytes, heap_record(heap)->alignment);
}
