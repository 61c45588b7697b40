#include "hotspot/gc/collector.h"

enum {
    MOST_NODES = 1024
};

static struct heap_space mutable_space(struct vm *vm, const char *name, uint64_t space) {
    uint64_t bottom = vm_get(vm, space, VM_MUTABLE_SPACE_BOTTOM);
    return (struct heap_space){name, vm_get(vm, space, VM_MUTABLE_SPACE_TOP) - bottom,
                               vm_get(vm, space, VM_MUTABLE_SPACE_END) - bottom, bottom, 0};
}

static uint64_t young_generation(struct vm *vm) {
    return vm_get(vm, collected_heap(vm), VM_PARALLEL_YOUNG_GEN);
}

/* They must cover eden exactly, one after the other. */
static bool read_nodes(struct vm *vm, uint64_t space, const struct heap_space *eden, heap_space_list *out) {
    uint64_t nodes = vm_word(vm, space + vm_size_of(vm, VM_MUTABLE_SPACE) + NUMA_NODES_AFTER_SPACE);
    uint64_t count = vm_get(vm, nodes, VM_GROWABLE_ARRAY_LENGTH);
    uint64_t items = vm_get(vm, nodes, VM_GROWABLE_ARRAY_DATA), next = eden->bottom;
    for (uint64_t i = 0; i < MIN_OF(count, MOST_NODES); i++) {
        struct heap_space part = mutable_space(vm, "eden", vm_word(vm, vm_word(vm, items + i * 8) + NUMA_NODE_SPACE));
        if (part.bottom != next || part.used > part.committed)
            return false;
        next += part.committed;
        VECTOR_PUSH(out, part);
    }
    return next == eden->bottom + eden->committed;
}

/*
 * Under UseNUMA, eden has a part with its own top for each node, and its top is the highest of those. Between one
 * part's top and the next part lie objects that were collected long ago. Returns eden as a whole.
 */
static struct heap_space read_eden(struct vm *vm, heap_space_list *parts) {
    uint64_t space = vm_get(vm, young_generation(vm), VM_PARALLEL_YOUNG_EDEN_SPACE);
    struct heap_space eden = mutable_space(vm, "eden", space);
    /* Its vtable tells, also in a core that has lost the flags. */
    uint64_t kind = vm_word(vm, space);
    uint64_t plain_kind = vm_word(vm, vm_get(vm, young_generation(vm), VM_PARALLEL_YOUNG_FROM_SPACE));
    bool has_nodes = kind && plain_kind && kind != plain_kind;
    if (has_nodes && read_nodes(vm, space, &eden, parts)) {
        eden.used = 0;
        VECTOR_EACH (part, parts)
            eden.used += part->used;
        return eden;
    }
    if (has_nodes)
        warn_partial(vm->warnings, "eden's parts for each NUMA node cannot be read, so collected objects may count");
    parts->count = 0;
    VECTOR_PUSH(parts, eden);
    return eden;
}

static uint64_t old_reserved_bytes(struct vm *vm, uint64_t old) {
    uint64_t memory = vm_get(vm, old, VM_PARALLEL_OLD_VIRTUAL_SPACE);
    uint64_t size = vm_get(vm, memory, VM_PARALLEL_MEMORY_END) - vm_get(vm, memory, VM_PARALLEL_MEMORY_START);
    if (!vm_has(vm, VM_PARALLEL_MEMORY_BOUNDARY))
        return size;
    /* The generations share that memory, and the boundary between them moves. */
    return MIN_OF(size, vm_word(vm, old + vm_offset(vm, VM_PARALLEL_OLD_OBJECT_SPACE) + OLD_MAXIMUM_AFTER_SPACE));
}

static void list_other_spaces(struct vm *vm, heap_space_list *out) {
    uint64_t young = young_generation(vm), old = vm_get(vm, collected_heap(vm), VM_PARALLEL_OLD_GEN);
    VECTOR_PUSH(out, mutable_space(vm, "from", vm_get(vm, young, VM_PARALLEL_YOUNG_FROM_SPACE)));
    VECTOR_PUSH(out, mutable_space(vm, "to", vm_get(vm, young, VM_PARALLEL_YOUNG_TO_SPACE)));
    VECTOR_PUSH(out, mutable_space(vm, "old", vm_get(vm, old, VM_PARALLEL_OLD_OBJECT_SPACE)));
    VECTOR_LAST(out)->reserved = old_reserved_bytes(vm, old);
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    heap_space_list parts = {0};
    VECTOR_PUSH(out, read_eden(vm, &parts));
    VECTOR_FREE(&parts);
    list_other_spaces(vm, out);
}

static void list_ranges(struct vm *vm, heap_range_list *out) {
    heap_space_list spaces = {0};
    read_eden(vm, &spaces);
    size_t eden_parts = spaces.count;
    list_other_spaces(vm, &spaces);
    for (size_t i = 0; i < spaces.count; i++) {
        uint64_t start = spaces.items[i].bottom, end = start + spaces.items[i].used;
        /* A full collection compacts eden as one, so an object may run on from a full part into the next. */
        if (i && i < eden_parts && VECTOR_LAST(out)->end == start)
            VECTOR_LAST(out)->end = end;
        else
            VECTOR_PUSH(out, {.start = start, .end = end, .is_old = i == spaces.count - 1});
    }
    VECTOR_FREE(&spaces);
}

const struct collector parallel_collector = {.name = "Parallel",
                                             .flag = XX_USE_PARALLEL_GC,
                                             .variables = {VM_PARALLEL_YOUNG_GEN, VM_PARALLEL_OLD_GEN},
                                             .list_spaces = list_spaces,
                                             .list_ranges = list_ranges};
