#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"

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

/* An evacuated object's mark word points to its copy until every reference has been updated. */
static uint64_t resolve(struct vm *vm, uint64_t reference) {
    uint64_t mark = vm_word(vm, reference);
    uint64_t copy = mark & ~(uint64_t)MARK_LOCK_BITS;
    return (mark & MARK_LOCK_BITS) == MARK_FORWARDED && copy && object_klass(vm, copy) ? copy : reference;
}

const struct collector shenandoah_collector = {.name = "Shenandoah",
                                               .flag = XX_USE_SHENANDOAH_GC,
                                               .list_spaces = list_spaces,
                                               .list_used = list_used,
                                               .resolve = resolve};
