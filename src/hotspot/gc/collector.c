#include "hotspot/gc/collector.h"

#include "hotspot/flags.h"

struct error *collector_open(struct vm *vm) {
    static const struct collector *const all[] = {&g1_collector,    &parallel_collector, &shenandoah_collector,
                                                  &z_collector,     &epsilon_collector,  &cms_collector,
                                                  &serial_collector};
    for (size_t i = 0; i < COUNT_OF(all) && !vm->collector; i++) {
        if (vm_flag_number(vm, all[i]->flag))
            vm->collector = all[i];
    }
    /* JDK 8 sets no flag when it falls back to Serial on a small machine. */
    if (!vm->collector && vm->release == 8)
        vm->collector = &serial_collector;
    /* JDK 21 to 23 have both kinds of ZGC. */
    bool has_choice = vm_has(vm, "XHeap::_page_table");
    if (vm->collector == &z_collector &&
        (has_choice ? vm_flag_number(vm, "ZGenerational") : vm_has(vm, "ZGlobalsForVMStructs::_ZPointerLoadGoodMask")))
        vm->collector = &generational_z_collector;
    if (!vm->collector)
        return error_new(ERROR_UNSUPPORTED, "%s uses a garbage collector that jloupe does not know; use its own jcmd",
                         vm->target->name);
    bool is_set_up = vm_flag_number(vm, "MaxHeapSize");
    for (size_t i = 0; i < COUNT_OF(vm->collector->variables) && vm->collector->variables[i]; i++)
        is_set_up &= vm_static(vm, vm->collector->variables[i]) != 0;
    if (!is_set_up)
        return error_new(ERROR_CORRUPT, "the variables of the garbage collector in %s are damaged; take the core again",
                         vm->target->name);
    return NULL;
}

void collector_find_bounds(struct vm *vm, uint64_t *low, uint64_t *high) {
    uint64_t reserved = collected_heap(vm) + vm_offset(vm, "CollectedHeap::_reserved");
    *low = vm_get(vm, reserved, "MemRegion::_start");
    *high = *low + 8 * vm_get(vm, reserved, "MemRegion::_word_size");
    if (vm->collector->find_bounds)
        vm->collector->find_bounds(vm, low, high);
}

struct heap_space contiguous_space(struct vm *vm, const char *name, uint64_t space) {
    uint64_t bottom = vm_get(vm, space, "ContiguousSpace::_bottom|Space::_bottom");
    return (struct heap_space){name, vm_get(vm, space, "ContiguousSpace::_top") - bottom,
                               vm_get(vm, space, "ContiguousSpace::_end|Space::_end") - bottom, bottom, 0};
}

void list_ranges_of_spaces(struct vm *vm, heap_range_list *out) {
    heap_space_list spaces = {0};
    vm->collector->list_spaces(vm, &spaces);
    VECTOR_EACH (space, &spaces)
        VECTOR_PUSH(out, {.start = space->bottom, .end = space->bottom + space->used});
    VECTOR_FREE(&spaces);
}
