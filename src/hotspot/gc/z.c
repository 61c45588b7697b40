/* The single-generation ZGC of JDK 11 to 23. A reference is a heap offset under one of several color bits. */
#include "hotspot/gc/collector.h"
#include "hotspot/gc/z_forwarding.h"

struct z_state {
    uint64_t heap;
    uint64_t good_color, remapped_color, offset_mask;
    struct z_forwardings forwardings;
};

static uint64_t global(struct vm *vm, enum vm_entry name) {
    return vm_get(vm, vm_static(vm, VM_X_GLOBALS), name);
}

/* JDK 11 keeps the forwarding in the page, and marks its entry in the page table meanwhile. */
static struct z_forwarding forwarding_in_page(struct vm *vm, uint64_t page_table, uint64_t offset) {
    uint64_t map = vm_get(vm, page_table + vm_offset(vm, VM_Z_PAGE_TABLE_MAP), VM_X_PAGES);
    uint64_t entry = vm_word(vm, map + (offset >> Z_GRANULE_SHIFT) * 8), page = entry & ~UINT64_C(1);
    if (entry == page)
        return (struct z_forwarding){0};
    uint64_t table = page + vm_offset(vm, VM_Z_PAGE_FORWARDING);
    uint64_t shift = vm_get(vm, page, VM_Z_PAGE_TYPE) == vm_constant(vm, VM_Z_PAGE_TYPE_SMALL)
                         ? target_number(vm->target, global(vm, VM_Z_OBJECT_ALIGNMENT_SMALL_SHIFT), 4)
                         : vm_constant(vm, VM_Z_OBJECT_ALIGNMENT_MEDIUM_SHIFT);
    return (struct z_forwarding){
        .page_start = vm_get(vm, page + vm_offset(vm, VM_Z_PAGE_VIRTUAL), VM_Z_VIRTUAL_MEMORY_START),
        .alignment_shift = shift % 64,
        .entries = vm_get(vm, table, VM_Z_FORWARDING_TABLE_TABLE),
        .entry_count = vm_get(vm, table, VM_Z_FORWARDING_TABLE_SIZE),
        .has_jdk11_entries = true,
    };
}

static void refresh(struct vm *vm) {
    struct z_state *z = vm->snapshot.collector_state = ARENA_NEW(snapshot_arena(vm), struct z_state);
    z->heap = collected_heap(vm) + vm_offset(vm, VM_X_INNER_HEAP);
    z->good_color = vm_word(vm, global(vm, VM_X_ADDRESS_GOOD_MASK));
    uint64_t colors = z->good_color | vm_word(vm, global(vm, VM_X_ADDRESS_BAD_MASK));
    /* From the lowest: marked 0, marked 1, remapped, finalizable. */
    uint64_t lowest_color = colors & -colors;
    z->offset_mask = lowest_color - 1;
    z->remapped_color = lowest_color << 2;
    bool is_in_pages = vm_has(vm, VM_Z_PAGE_FORWARDING);
    z->forwardings.read = is_in_pages ? forwarding_in_page : z_forwarding_read;
    z->forwardings.table = z->heap + vm_offset(vm, is_in_pages ? VM_X_HEAP_PAGE_TABLE : VM_X_HEAP_FORWARDING_TABLE);
}

static uint64_t resolve(struct vm *vm, uint64_t reference) {
    struct z_state *z = vm->snapshot.collector_state;
    uint64_t offset = reference & z->offset_mask;
    if (offset == reference || reference >= z->remapped_color << 2)
        return reference; /* A number that a conservative scan has met. It stays outside the heap. */
    if (!(reference & (z->good_color | z->remapped_color)))
        offset = z_forwarding_apply(vm, z_forwarding_at(vm, &z->forwardings, offset), offset);
    return z->good_color | offset;
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    const struct z_state *z = vm->snapshot.collector_state;
    uint64_t allocator = z->heap + vm_offset(vm, VM_X_HEAP_PAGE_ALLOCATOR);
    uint64_t committed =
        vm_has(vm, VM_Z_ALLOCATOR_PHYSICAL)
            ? vm_get(vm, allocator + vm_offset(vm, VM_Z_ALLOCATOR_PHYSICAL), VM_Z_PHYSICAL_MEMORY_MANAGER_CAPACITY)
            : vm_get(vm, allocator, VM_X_ALLOCATOR_CAPACITY);
    VECTOR_PUSH(out, {"heap", vm_get(vm, allocator, VM_X_ALLOCATOR_USED), committed, 0, 0});
}

static void find_bounds(struct vm *vm, uint64_t *low, uint64_t *high) {
    const struct z_state *z = vm->snapshot.collector_state;
    *low = z->good_color;
    *high = z->good_color + z->offset_mask + 1;
}

const struct collector z_collector = {.name = "ZGC",
                                      .flag = XX_USE_ZGC,
                                      .movers = {"ZWorker", "ZDriver", "XWorker", "XDriver"},
                                      .list_spaces = list_spaces,
                                      .find_bounds = find_bounds,
                                      .refresh = refresh,
                                      .resolve = resolve};
