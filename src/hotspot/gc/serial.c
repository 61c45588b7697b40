#include "hotspot/gc/serial.h"

static uint64_t generation(struct vm *vm, enum vm_entry field, uint64_t index_in_jdk8) {
    uint64_t heap = collected_heap(vm);
    return vm_has(vm, field) ? vm_get(vm, heap, field)
                             : vm_word(vm, heap + vm_offset(vm, VM_SERIAL_GENERATIONS) + index_in_jdk8 * 8);
}

uint64_t serial_old_generation(struct vm *vm) {
    return generation(vm, VM_SERIAL_OLD_GEN, 1);
}

uint64_t serial_old_reserved_bytes(struct vm *vm) {
    return 8 * vm_get(vm, serial_old_generation(vm) + vm_offset(vm, VM_GENERATION_RESERVED), VM_MEM_REGION_WORD_SIZE);
}

void serial_list_young_spaces(struct vm *vm, heap_space_list *out) {
    uint64_t young = generation(vm, VM_SERIAL_YOUNG_GEN, 0);
    VECTOR_PUSH(out, contiguous_space(vm, "eden", vm_get(vm, young, VM_SERIAL_EDEN_SPACE)));
    VECTOR_PUSH(out, contiguous_space(vm, "from", vm_get(vm, young, VM_SERIAL_FROM_SPACE)));
    VECTOR_PUSH(out, contiguous_space(vm, "to", vm_get(vm, young, VM_SERIAL_TO_SPACE)));
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    serial_list_young_spaces(vm, out);
    uint64_t old = vm_get(vm, serial_old_generation(vm), VM_SERIAL_OLD_SPACE);
    VECTOR_PUSH(out, contiguous_space(vm, "old", old));
    VECTOR_LAST(out)->reserved = serial_old_reserved_bytes(vm);
}

const struct collector serial_collector = {
    .name = "Serial", .flag = XX_USE_SERIAL_GC, .list_spaces = list_spaces, .list_ranges = list_ranges_of_spaces};
