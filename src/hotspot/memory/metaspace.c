#include "hotspot/memory/metaspace.h"

#include "base/loop_guard.h"
#include "hotspot/heap/object.h"
#include "hotspot/memory/unexported.h"

struct reader {
    struct vm *vm;
    struct memory_use *use;
    range_list *reserved;
    struct map nodes;
    bool is_damaged;
};

struct chunk {
    uint64_t used, committed, node, next;
};

static bool read_elastic_chunk(struct vm *vm, uint64_t address, struct chunk *out) {
    if (address < PAGE_BYTES || address % 8)
        return false;
    uint64_t base = vm_word(vm, address + ELASTIC_CHUNK_BASE), used = vm_word(vm, address + ELASTIC_CHUNK_USED_WORDS);
    uint64_t committed = vm_word(vm, address + ELASTIC_CHUNK_COMMITTED_WORDS);
    *out = (struct chunk){8 * used, 8 * committed, vm_word(vm, address + ELASTIC_CHUNK_NODE),
                          vm_word(vm, address + ELASTIC_CHUNK_NEXT)};
    return base && base % 1024 == 0 && used <= committed && committed <= ELASTIC_CHUNK_MOST_WORDS && out->node &&
           target_number(vm->target, address + ELASTIC_CHUNK_STATE, 1) == ELASTIC_CHUNK_IS_IN_USE;
}

static bool read_old_chunk(struct vm *vm, uint64_t address, struct chunk *out) {
    *out = (struct chunk){vm_word(vm, address + OLD_CHUNK_TOP) - address, 8 * vm_word(vm, address + OLD_CHUNK_WORDS),
                          vm_word(vm, address + OLD_CHUNK_NODE), vm_word(vm, address + OLD_CHUNK_NEXT)};
    return out->used && out->used <= out->committed && out->committed <= UINT32_MAX && out->node;
}

static bool is_page(uint64_t word) {
    return word && word % PAGE_BYTES == 0;
}

/*
 * It has the start and size of its reservation. It ends with pointers to three counts of words: what all of metaspace
 * has committed, and what the nodes of its own kind have reserved and committed. The last two lie side by side.
 */
static bool read_elastic_node(struct reader *reader, uint64_t node, bool is_for_classes, struct range *reserved) {
    struct vm *vm = reader->vm;
    uint64_t slot = node + 8, end = node + NODE_BYTES;
    while (slot < end && !(is_page(vm_word(vm, slot)) && is_page(vm_word(vm, slot + 8))))
        slot += 8;
    *reserved = (struct range){vm_word(vm, slot), vm_word(vm, slot) + vm_word(vm, slot + 8)};
    for (; slot < end; slot += 8) {
        uint64_t counts = vm_word(vm, slot + 8);
        if (counts < PAGE_BYTES || vm_word(vm, slot + 16) != counts + 8)
            continue;
        uint64_t all = 8 * vm_word(vm, vm_word(vm, slot)), own = 8 * vm_word(vm, counts + 8);
        reader->use->metaspace.committed = all;
        if (is_for_classes)
            reader->use->class_space.committed = own;
        return all % PAGE_BYTES == 0 && own <= all;
    }
    return false;
}

/* It has a VirtualSpace, which is committed from its low end. */
static bool read_old_node(struct reader *reader, uint64_t node, bool is_for_classes, struct range *reserved) {
    struct vm *vm = reader->vm;
    for (uint64_t space = node + 8; space < node + NODE_BYTES; space += 8) {
        uint64_t low = vm_get(vm, space, VM_VIRTUAL_SPACE_LOW), high = vm_get(vm, space, VM_VIRTUAL_SPACE_HIGH);
        *reserved = (struct range){vm_get(vm, space, VM_VIRTUAL_SPACE_LOW_BOUNDARY),
                                   vm_get(vm, space, VM_VIRTUAL_SPACE_HIGH_BOUNDARY)};
        if (!is_page(low) || low != reserved->start || high < low || high > reserved->end)
            continue;
        reader->use->metaspace.committed += high - low;
        reader->use->class_space.committed += is_for_classes ? high - low : 0;
        return true;
    }
    return false;
}

static void add_nodes(struct reader *reader, uint64_t node, bool is_for_classes) {
    for (; node && !map_get(&reader->nodes, node) && !reader->is_damaged;
         node = vm_word(reader->vm, node + NODE_NEXT)) {
        map_put(&reader->nodes, node, reader);
        struct range reserved;
        reader->is_damaged = !(reader->vm->runtime.has.elastic_metaspace ? read_elastic_node : read_old_node)(
            reader, node, is_for_classes, &reserved);
        if (reader->reserved && !reader->is_damaged)
            ranges_add(reader->reserved, reserved.start, reserved.end);
    }
}

static void add_chunks(struct reader *reader, uint64_t address, bool is_for_classes, struct loader_metaspace *loader) {
    struct vm *vm = reader->vm;
    struct chunk chunk;
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, address); address = chunk.next) {
        if (!(vm->runtime.has.elastic_metaspace ? read_elastic_chunk : read_old_chunk)(vm, address, &chunk)) {
            reader->is_damaged = true;
            return;
        }
        loader->used += chunk.used;
        loader->committed += chunk.committed;
        reader->use->class_space.used += is_for_classes ? chunk.used : 0;
        add_nodes(reader, chunk.node, is_for_classes);
    }
}

static void add_part(struct reader *reader, uint64_t part, bool is_for_classes, struct loader_metaspace *loader) {
    struct vm *vm = reader->vm;
    if (!vm->runtime.has.elastic_metaspace) {
        for (uint64_t i = 0; i < (vm->runtime.has.metaspace_of_a_loader ? 1 : OLD_PART_LISTS_IN_JDK8); i++)
            add_chunks(reader, vm_word(vm, part + OLD_PART_LISTS + 8 * i), is_for_classes, loader);
        return;
    }
    struct chunk chunk;
    for (uint64_t slot = part; slot < part + 8 * ELASTIC_PART_WORDS; slot += 8) {
        if (read_elastic_chunk(vm, vm_word(vm, slot), &chunk)) {
            add_chunks(reader, vm_word(vm, slot), is_for_classes, loader);
            return;
        }
    }
}

static struct loader_metaspace read_loader(struct reader *reader, uint64_t data) {
    struct vm *vm = reader->vm;
    bool is_jdk8 = !vm->runtime.has.metaspace_of_a_loader;
    uint64_t metaspace = vm_word(vm, data + vm_offset(vm, VM_LOADER_DATA_CLASS_LOADER) +
                                         (is_jdk8 ? METASPACE_AFTER_LOADER_IN_JDK8 : METASPACE_AFTER_LOADER));
    struct loader_metaspace loader = {0};
    for (uint64_t i = 0; metaspace && i < 2; i++) {
        uint64_t part = vm_word(vm, metaspace + (is_jdk8 ? 0 : METASPACE_PARTS) + 8 * i);
        /* Without a space for classes, the second pointer is not even set. */
        if (part && (!i || vm->runtime.klasses.is_on))
            add_part(reader, part, i, &loader);
    }
    return loader;
}

void metaspace_read(struct vm *vm, struct memory_use *use, loader_metaspace_list *loaders, range_list *reserved) {
    struct reader reader = {.vm = vm, .use = use, .reserved = reserved};
    uint64_t faults = vm->target->fault_count;
    struct loop_guard guard = {0};
    for (uint64_t data = vm_static(vm, VM_FIRST_LOADER_DATA); loop_guard_admits(&guard, data);
         data = vm_get(vm, data, VM_LOADER_DATA_NEXT)) {
        struct loader_metaspace loader = read_loader(&reader, data);
        use->metaspace.used += loader.used;
        if (loaders && loader.committed) {
            loader.loader = vm_get_object(vm, data, VM_LOADER_DATA_CLASS_LOADER);
            VECTOR_PUSH(loaders, loader);
        }
    }
    vm->target->fault_count = faults;
    use->metaspace.is_known = !reader.is_damaged && !guard.has_looped && reader.nodes.count &&
                              use->metaspace.used <= use->metaspace.committed;
    use->class_space.is_known = use->metaspace.is_known && vm->runtime.klasses.is_on;
    map_free(&reader.nodes);
}
