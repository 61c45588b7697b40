#include "hotspot/gc/serial.h"

/* Free chunks are on a list for each small size, in a tree for the rest, and in one block that is being cut up. */
static uint64_t free_bytes(struct vm *vm, uint64_t space) {
    enum {
        SMALL_SIZES = 257
    };
    uint64_t lists = space + vm_offset(vm, VM_CMS_SPACE_INDEXED_FREE_LIST);
    uint64_t words = vm_get(vm, vm_get(vm, space, VM_CMS_SPACE_DICTIONARY), VM_CMS_DICTIONARY_TOTAL_SIZE);
    words += vm_get(vm, space + vm_offset(vm, VM_CMS_SPACE_LINEAR_BLOCK), VM_CMS_LINEAR_BLOCK_WORD_SIZE);
    for (uint64_t size = 0; size < SMALL_SIZES; size++)
        words += size * vm_get(vm, lists + size * vm_size_of(vm, VM_CMS_FREE_LIST), VM_CMS_FREE_LIST_COUNT);
    return words * 8;
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    serial_list_young_spaces(vm, out);
    uint64_t space = vm_get(vm, serial_old_generation(vm), VM_CMS_SPACE);
    uint64_t size = vm_get(vm, space, VM_SPACE_END) - vm_get(vm, space, VM_SPACE_BOTTOM);
    VECTOR_PUSH(out, {"old", size - free_bytes(vm, space), size, vm_get(vm, space, VM_SPACE_BOTTOM),
                      serial_old_reserved_bytes(vm)});
}

static void list_ranges(struct vm *vm, heap_range_list *out) {
    list_ranges_of_spaces(vm, out);
    struct heap_range *old = VECTOR_LAST(out);
    old->end = vm_get(vm, vm_get(vm, serial_old_generation(vm), VM_CMS_SPACE), VM_SPACE_END);
    old->has_free_chunks = old->may_hold_unloaded = true;
}

const struct collector cms_collector = {
    .name = "CMS", .flag = XX_USE_CONC_MARK_SWEEP_GC, .list_spaces = list_spaces, .list_ranges = list_ranges};
