#include "hotspot/gc/collector.h"

static void list_spaces(struct vm *vm, heap_space_list *out) {
    VECTOR_PUSH(out, contiguous_space(vm, "heap", vm_get(vm, collected_heap(vm), VM_EPSILON_HEAP_SPACE)));
}

const struct collector epsilon_collector = {
    .name = "Epsilon", .flag = XX_USE_EPSILON_GC, .list_spaces = list_spaces, .list_ranges = list_ranges_of_spaces};
