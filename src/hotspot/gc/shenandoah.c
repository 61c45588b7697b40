#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/runtime/vm_lock.h"

static uint64_t used_bytes(struct vm *vm, uint64_t heap) {
    if (vm_has(vm, VM_SHENANDOAH_FREE_SET_USED))
        return vm_get(vm, vm_get(vm, heap, VM_SHENANDOAH_FREE_SET), VM_SHENANDOAH_FREE_SET_USED);
    if (vm_has(vm, VM_SHENANDOAH_GLOBAL_GENERATION))
        return vm_get(vm, vm_get(vm, heap, VM_SHENANDOAH_GLOBAL_GENERATION), VM_SHENANDOAH_GENERATION_USED);
    return vm_get(vm, heap, VM_SHENANDOAH_USED);
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    uint64_t heap = collected_heap(vm);
    VECTOR_PUSH(out, {"heap", used_bytes(vm, heap), vm_get(vm, heap, VM_SHENANDOAH_COMMITTED), 0, 0});
}

static void list_used(struct vm *vm, heap_range_list *out) {
    enum {
        MOST_REGIONS = 1 << 22
    };
    if (!vm_has(vm, VM_SHENANDOAH_REGIONS) || !vm_has(vm, VM_SHENANDOAH_HEAP_REGION_TOP))
        return;
    uint64_t regions = vm_get(vm, collected_heap(vm), VM_SHENANDOAH_REGIONS);
    uint64_t count = vm_get(vm, collected_heap(vm), VM_SHENANDOAH_NUM_REGIONS);
    for (uint64_t i = 0; i < MIN_OF(count, MOST_REGIONS); i++) {
        uint64_t region = vm_word(vm, regions + i * 8);
        VECTOR_PUSH(out, {.start = vm_get(vm, region, VM_SHENANDOAH_HEAP_REGION_BOTTOM),
                          .end = vm_get(vm, region, VM_SHENANDOAH_HEAP_REGION_TOP)});
    }
}

/* The stretch of a file that the heap starts in, which is mostly all of it. */
struct heap_in_file {
    uint64_t start;
    size_t size;
    const uint8_t *bytes;
};

static void refresh(struct vm *vm) {
    if (vm->target->is_live)
        return;
    struct heap_in_file *heap = vm->snapshot.collector_state = ARENA_NEW(snapshot_arena(vm), struct heap_in_file);
    uint64_t end;
    collector_find_bounds(vm, &heap->start, &end);
    heap->size = end - heap->start;
    heap->bytes = target_span(vm->target, heap->start, &heap->size, NULL);
}

static uint64_t read_mark(struct vm *vm, uint64_t object) {
    const struct heap_in_file *heap = vm->snapshot.collector_state;
    uint64_t mark = 0;
    size_t size = sizeof mark;
    if (!heap)
        return vm_word(vm, object);
    const uint8_t *bytes = object - heap->start < ALIGN_DOWN(heap->size, 8) && object % 8 == 0
                               ? heap->bytes + (object - heap->start)
                               : target_span(vm->target, object, &size, NULL);
    if (size == sizeof mark)
        memcpy(&mark, bytes, sizeof mark);
    return mark;
}

/* An evacuated object's mark word points to its copy until every reference has been updated. */
static uint64_t resolve(struct vm *vm, uint64_t reference) {
    uint64_t mark = read_mark(vm, reference), copy = mark & ~(uint64_t)MARK_LOCK_BITS;
    if ((mark & MARK_LOCK_BITS) != MARK_FORWARDED || !copy)
        return reference;
    vm_lock();
    bool is_object = object_klass(vm, copy);
    vm_unlock();
    return is_object ? copy : reference;
}

const struct collector shenandoah_collector = {.name = "Shenandoah",
                                               .flag = XX_USE_SHENANDOAH_GC,
                                               .movers = {"Shenandoah GC T", "ShenWorker"},
                                               .pacer = "Shenandoah Cont",
                                               .list_spaces = list_spaces,
                                               .list_used = list_used,
                                               .refresh = refresh,
                                               .resolve = resolve};
