/* The single-generation ZGC of JDK 11 to 23. A reference is a heap offset under one of several color bits. */
#include "hotspot/gc/collector.h"
#include "hotspot/gc/z_forwarding.h"

struct z_state {
    bool has_x_names;
    uint64_t heap;
    uint64_t good_color, remapped_color, offset_mask;
};

static uint64_t global(struct vm *vm, const struct z_state *z, const char *name) {
    return vm_get(vm, vm_static(vm, Z_NAME(z->has_x_names, "GlobalsForVMStructs::_instance_p")), name);
}

static void refresh(struct vm *vm) {
    struct z_state *z = vm->collector_state = ARENA_NEW(&vm->arena, struct z_state);
    z->has_x_names = vm_has(vm, "XHeap::_page_table");
    z->heap = collected_heap(vm) + vm_offset(vm, Z_NAME(z->has_x_names, "CollectedHeap::_heap"));
    z->good_color =
        vm_word(vm, global(vm, z, "XGlobalsForVMStructs::_XAddressGoodMask|ZGlobalsForVMStructs::_ZAddressGoodMask"));
    uint64_t colors =
        z->good_color |
        vm_word(vm, global(vm, z, "XGlobalsForVMStructs::_XAddressBadMask|ZGlobalsForVMStructs::_ZAddressBadMask"));
    /* From the lowest: marked 0, marked 1, remapped, finalizable. */
    uint64_t lowest_color = colors & -colors;
    z->offset_mask = lowest_color - 1;
    z->remapped_color = lowest_color << 2;
}

/* JDK 11 keeps the forwarding in the page, and marks its entry in the page table meanwhile. */
static struct z_forwarding forwarding_in_page(struct vm *vm, const struct z_state *z, uint64_t offset) {
    uint64_t map = vm_get(vm, z->heap + vm_offset(vm, "ZHeap::_pagetable") + vm_offset(vm, "ZPageTable::_map"),
                          "ZAddressRangeMapForPageTable::_map");
    uint64_t entry = vm_word(vm, map + (offset >> Z_GRANULE_SHIFT) * 8), page = entry & ~UINT64_C(1);
    if (entry == page)
        return (struct z_forwarding){0};
    uint64_t table = page + vm_offset(vm, "ZPage::_forwarding");
    uint64_t shift =
        vm_get(vm, page, "ZPage::_type") == vm_constant(vm, "ZPageTypeSmall")
            ? target_number(vm->target, global(vm, z, "ZGlobalsForVMStructs::_ZObjectAlignmentSmallShift"), 4)
            : vm_constant(vm, "ZObjectAlignmentMediumShift");
    return (struct z_forwarding){vm_get(vm, page + vm_offset(vm, "ZPage::_virtual"), "ZVirtualMemory::_start"),
                                 shift % 64, vm_get(vm, table, "ZForwardingTable::_table"),
                                 vm_get(vm, table, "ZForwardingTable::_size"), true};
}

static uint64_t resolve(struct vm *vm, uint64_t reference) {
    const struct z_state *z = vm->collector_state;
    uint64_t offset = reference & z->offset_mask;
    if (offset == reference || reference >= z->remapped_color << 2)
        return reference; /* A number that a conservative scan has met. It stays outside the heap. */
    if (!(reference & (z->good_color | z->remapped_color))) {
        struct z_forwarding forwarding =
            vm_has(vm, "ZPage::_forwarding")
                ? forwarding_in_page(vm, z, offset)
                : z_forwarding_at(vm, z->has_x_names,
                                  z->heap + vm_offset(vm, Z_NAME(z->has_x_names, "Heap::_forwarding_table")), offset);
        offset = z_forwarding_apply(vm, &forwarding, offset);
    }
    return z->good_color | offset;
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    const struct z_state *z = vm->collector_state;
    uint64_t allocator = z->heap + vm_offset(vm, Z_NAME(z->has_x_names, "Heap::_page_allocator"));
    uint64_t committed =
        vm_has(vm, "ZPageAllocator::_physical")
            ? vm_get(vm, allocator + vm_offset(vm, "ZPageAllocator::_physical"), "ZPhysicalMemoryManager::_capacity")
            : vm_get(vm, allocator, Z_NAME(z->has_x_names, "PageAllocator::_capacity"));
    VECTOR_PUSH(out, {"heap", vm_get(vm, allocator, Z_NAME(z->has_x_names, "PageAllocator::_used")), committed, 0, 0});
}

static void find_bounds(struct vm *vm, uint64_t *low, uint64_t *high) {
    const struct z_state *z = vm->collector_state;
    *low = z->good_color;
    *high = z->good_color + z->offset_mask + 1;
}

const struct collector z_collector = {.name = "ZGC",
                                      .flag = "UseZGC",
                                      .list_spaces = list_spaces,
                                      .find_bounds = find_bounds,
                                      .refresh = refresh,
                                      .resolve = resolve};
