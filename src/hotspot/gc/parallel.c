#include "hotspot/gc/collector.h"

static struct heap_space mutable_space(struct vm *vm, const char *name, uint64_t space) {
    uint64_t bottom = vm_get(vm, space, "MutableSpace::_bottom|ImmutableSpace::_bottom");
    return (struct heap_space){name, vm_get(vm, space, "MutableSpace::_top") - bottom,
                               vm_get(vm, space, "MutableSpace::_end|ImmutableSpace::_end") - bottom, bottom, 0};
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    uint64_t young = vm_static(vm, "ParallelScavengeHeap::_young_gen"),
             old = vm_static(vm, "ParallelScavengeHeap::_old_gen");
    VECTOR_PUSH(out, mutable_space(vm, "eden", vm_get(vm, young, "PSYoungGen::_eden_space")));
    VECTOR_PUSH(out, mutable_space(vm, "from", vm_get(vm, young, "PSYoungGen::_from_space")));
    VECTOR_PUSH(out, mutable_space(vm, "to", vm_get(vm, young, "PSYoungGen::_to_space")));
    VECTOR_PUSH(out, mutable_space(vm, "old", vm_get(vm, old, "PSOldGen::_object_space")));
    uint64_t memory = vm_get(vm, old, "PSOldGen::_virtual_space");
    VECTOR_LAST(out)->reserved = vm_get(vm, memory, "PSVirtualSpace::_reserved_high_addr") -
                                 vm_get(vm, memory, "PSVirtualSpace::_reserved_low_addr");
}

const struct collector parallel_collector = {
    .name = "Parallel",
    .flag = "UseParallelGC",
    .variables = {"ParallelScavengeHeap::_young_gen", "ParallelScavengeHeap::_old_gen"},
    .list_spaces = list_spaces,
    .list_ranges = list_ranges_of_spaces};
