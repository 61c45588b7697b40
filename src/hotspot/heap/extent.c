#include "hotspot/heap/extent.h"

#include "hotspot/gc/collector.h"

static void read_extent(struct vm *vm, struct capture_heap *out) {
    const struct collector *collector = vm->runtime.collector;
    if (collector->find_bounds && !vm->snapshot.collector_state)
        return; /* The bounds are not known before the first pause. */
    collector_find_bounds(vm, &out->start, &out->end);
    heap_range_list ranges = {0};
    if (collector->list_ranges)
        collector->list_ranges(vm, &ranges);
    else if (collector->list_used)
        collector->list_used(vm, &ranges);
    if (!ranges.count)
        VECTOR_PUSH(&out->used, {out->start, out->end});
    VECTOR_EACH (range, &ranges)
        VECTOR_PUSH(&out->used, {range->start, range->end});
    VECTOR_FREE(&ranges);
}

static void find_heap(void *context, struct capture_heap *out) {
    struct vm *vm = context;
    struct warnings_mark mark = warnings_mark(vm->warnings);
    read_extent(vm, out);
    warnings_go_back(vm->warnings, mark);
}

struct heap_finder heap_finder_of(struct vm *vm) {
    return (struct heap_finder){find_heap, vm};
}
