#include "hotspot/gc/collector.h"

#include "base/cstring.h"
#include "hotspot/runtime/flags.h"

struct error *collector_open(struct vm *vm) {
    static const struct collector *const all[] = {&g1_collector,    &parallel_collector, &shenandoah_collector,
                                                  &z_collector,     &epsilon_collector,  &cms_collector,
                                                  &serial_collector};
    for (size_t i = 0; i < COUNT_OF(all) && !vm->runtime.collector; i++) {
        if (vm_flag_number(vm, all[i]->flag))
            vm->runtime.collector = all[i];
    }
    if (!vm->runtime.collector && !vm->runtime.has.flag_for_default_collector)
        vm->runtime.collector = &serial_collector;
    if (vm->runtime.collector == &z_collector && vm_flag_number(vm, XX_Z_GENERATIONAL))
        vm->runtime.collector = &generational_z_collector;
    if (!vm->runtime.collector)
        return error_new(ERROR_UNSUPPORTED, "%s uses a garbage collector that jloupe does not know; use its own jcmd",
                         vm->target->name);
    bool is_set_up = vm_flag_number(vm, XX_MAX_HEAP_SIZE);
    for (size_t i = 0; i < COUNT_OF(vm->runtime.collector->variables) && vm->runtime.collector->variables[i]; i++)
        is_set_up &= vm_get(vm, collected_heap(vm), vm->runtime.collector->variables[i]) != 0;
    if (!is_set_up)
        return error_new(ERROR_CORRUPT, "the variables of the garbage collector in %s are damaged; take the core again",
                         vm->target->name);
    return NULL;
}

void collector_find_bounds(struct vm *vm, uint64_t *low, uint64_t *high) {
    uint64_t reserved = collected_heap(vm) + vm_offset(vm, VM_HEAP_RESERVED);
    *low = vm_get(vm, reserved, VM_MEM_REGION_START);
    *high = *low + 8 * vm_get(vm, reserved, VM_MEM_REGION_WORD_SIZE);
    if (vm->runtime.collector->find_bounds)
        vm->runtime.collector->find_bounds(vm, low, high);
}

struct heap_space contiguous_space(struct vm *vm, const char *name, uint64_t space) {
    uint64_t bottom = vm_get(vm, space, VM_SPACE_BOTTOM);
    return (struct heap_space){name, vm_get(vm, space, VM_SPACE_TOP) - bottom, vm_get(vm, space, VM_SPACE_END) - bottom,
                               bottom, 0};
}

void list_ranges_of_spaces(struct vm *vm, heap_range_list *out) {
    heap_space_list spaces = {0};
    vm->runtime.collector->list_spaces(vm, &spaces);
    VECTOR_EACH (space, &spaces)
        VECTOR_PUSH(
            out,
            {.start = space->bottom, .end = space->bottom + space->used, .is_old = string_equals(space->name, "old")});
    VECTOR_FREE(&spaces);
}
