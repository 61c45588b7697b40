#include "hotspot/gc/serial.h"

static uint64_t generation(struct vm *vm, const char *field, uint64_t index_in_jdk8) {
    uint64_t heap = collected_heap(vm);
    return vm_has(vm, field) ? vm_get(vm, heap, field)
                             : vm_word(vm, heap + vm_offset(vm, "GenCollectedHeap::_gens") + index_in_jdk8 * 8);
}

uint64_t serial_old_generation(struct vm *vm) {
    return generation(vm, "SerialHeap::_old_gen|GenCollectedHeap::_old_gen", 1);
}

uint64_t serial_old_reserved_bytes(struct vm *vm) {
    return 8 * vm_get(vm, serial_old_generation(vm) + vm_offset(vm, "Generation::_reserved"), "MemRegion::_word_size");
}

void serial_list_young_spaces(struct vm *vm, heap_space_list *out) {
    uint64_t young = generation(vm, "SerialHeap::_young_gen|GenCollectedHeap::_young_gen", 0);
    VECTOR_PUSH(out, contiguous_space(vm, "eden", vm_get(vm, young, "DefNewGeneration::_eden_space")));
    VECTOR_PUSH(out, contiguous_space(vm, "from", vm_get(vm, young, "DefNewGeneration::_from_space")));
    VECTOR_PUSH(out, contiguous_space(vm, "to", vm_get(vm, young, "DefNewGeneration::_to_space")));
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    serial_list_young_spaces(vm, out);
    uint64_t old =
        vm_get(vm, serial_old_generation(vm), "TenuredGeneration::_the_space|OneContigSpaceCardGeneration::_the_space");
    VECTOR_PUSH(out, contiguous_space(vm, "old", old));
    VECTOR_LAST(out)->reserved = serial_old_reserved_bytes(vm);
}

const struct collector serial_collector = {
    .name = "Serial", .flag = "UseSerialGC", .list_spaces = list_spaces, .list_ranges = list_ranges_of_spaces};
