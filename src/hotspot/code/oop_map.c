#include "hotspot/code/oop_map.h"

#include "hotspot/runtime/stream.h"

enum {
    MOST_MAPS = 1 << 20,
    MOST_ENTRIES = 1 << 16,
    SLOT_BYTES = 4,
    LONGEST_ENTRY = 10
};

struct found_map {
    uint64_t data, count;
};

static struct found_map find_immutable(struct vm *vm, uint64_t set, uint64_t pc_offset) {
    uint64_t pairs = set + vm_size_of(vm, VM_OOP_MAP_SET), pair_size = vm_size_of(vm, VM_OOP_MAP_PAIR);
    uint64_t count = vm_get(vm, set, VM_OOP_MAP_SET_COUNT);
    for (uint64_t i = 0; i < count && count <= MOST_MAPS; i++) {
        if (vm_get(vm, pairs + i * pair_size, VM_OOP_MAP_PAIR_PC_OFFSET) != pc_offset)
            continue;
        uint64_t map = pairs + count * pair_size + vm_get(vm, pairs + i * pair_size, VM_OOP_MAP_PAIR_OOPMAP_OFFSET);
        return (struct found_map){map + vm_size_of(vm, VM_OOP_MAP), vm_get(vm, map, VM_OOP_MAP_COUNT)};
    }
    return (struct found_map){0};
}

static struct found_map find_in_jdk8(struct vm *vm, uint64_t set, uint64_t pc_offset) {
    uint64_t maps = vm_get(vm, set, VM_OLD_OOP_MAP_SET_OM_DATA), count = vm_get(vm, set, VM_OLD_OOP_MAP_SET_OM_COUNT);
    for (uint64_t i = 0; i < count && count <= MOST_MAPS; i++) {
        uint64_t map = vm_word(vm, maps + i * 8);
        if (vm_get(vm, map, VM_OLD_OOP_MAP_PC_OFFSET) == pc_offset)
            return (struct found_map){vm_get(vm, map, VM_OLD_OOP_MAP_OMV_DATA),
                                      vm_get(vm, map, VM_OLD_OOP_MAP_OMV_COUNT)};
    }
    return (struct found_map){0};
}

bool oop_map_read(struct vm *vm, const struct blob *blob, uint64_t pc, oop_map *out) {
    uint64_t set = vm_get(vm, blob->address, VM_BLOB_OOP_MAPS);
    if (!set)
        return false;
    struct found_map map = (vm_has(vm, VM_OOP_MAP_SET) ? find_immutable : find_in_jdk8)(vm, set, pc - blob->code);
    if (!map.data || map.count > MOST_ENTRIES)
        return false;
    struct stream stream = {vm, map.data, map.data + map.count * LONGEST_ENTRY, false};
    uint64_t first_stack_slot = vm_static(vm, VM_FIRST_STACK_SLOT);
    for (uint64_t i = 0; i < map.count && !stream.is_broken; i++) {
        uint32_t value = stream_unsigned(&stream);
        uint64_t type = value & vm_constant(vm, VM_OOP_MAP_TYPE_MASK_IN_PLACE);
        uint32_t number = value >> vm_constant(vm, VM_OOP_MAP_REGISTER_SHIFT) % 32;
        struct oop_map_entry entry = {.kind = SLOT_OTHER, .slot = {number < first_stack_slot, number}};
        if (!entry.slot.is_register)
            entry.slot.number = (number - first_stack_slot) * SLOT_BYTES;
        if (type == vm_constant(vm, VM_OOP_MAP_OOP_VALUE))
            entry.kind = SLOT_OOP;
        else if (type == vm_constant(vm, VM_OOP_MAP_NARROWOOP_VALUE))
            entry.kind = SLOT_NARROW_OOP;
        else if (type == vm_constant(vm, VM_OOP_MAP_CALLEE_SAVED_VALUE))
            entry.kind = SLOT_SAVED_REGISTER;
        if (entry.kind == SLOT_SAVED_REGISTER || type == vm_constant(vm, VM_OOP_MAP_DERIVED_OOP_VALUE))
            entry.saved_register = stream_unsigned(&stream);
        VECTOR_PUSH(out, entry);
    }
    return !stream.is_broken;
}
