#include "hotspot/gc/collector.h"

static void list_spaces(struct vm *vm, heap_space_list *out) {
    VECTOR_PUSH(out, contiguous_space(vm, "heap", vm_get(vm, collected_heap(vm), "EpsilonHeap::_space")));
}

const struct collector epsilon_collector = {
    .name = "Epsilon", .flag = "UseEpsilonGC", .list_spaces = list_spaces, .list_ranges = list_ranges_of_spaces};
