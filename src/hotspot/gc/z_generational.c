/*
 * The generational ZGC of JDK 21 and later. A reference in the heap is an address shifted above its color bits. One of
 * four remapped bits is set; its number has a bit that flips with each young relocation and one with each old.
 */
#include "hotspot/arch/cpu.h"
#include "hotspot/gc/collector.h"
#include "hotspot/gc/z_forwarding.h"
#include "hotspot/heap/object.h"

enum generation {
    YOUNG,
    OLD
};

struct z_state {
    uint64_t heap, offset_mask;
    unsigned good_number;
    struct z_forwardings forwardings[2];
};

static uint64_t global(struct vm *vm, enum vm_entry name) {
    return vm_word(vm, vm_get(vm, vm_static(vm, VM_Z_GLOBALS), name));
}

static unsigned remapped_bits(const struct vm *vm, uint64_t color) {
    return ((vm->runtime.cpu->z_inverts_remapped_bits ? ~color : color) & Z_REMAPPED_BITS) >> Z_REMAPPED_SHIFT;
}

static unsigned remapped_number(const struct vm *vm, uint64_t color) {
    return __builtin_ctz(remapped_bits(vm, color) | 8);
}

static void refresh(struct vm *vm) {
    struct z_state *z = vm->snapshot.collector_state = ARENA_NEW(snapshot_arena(vm), struct z_state);
    z->heap = collected_heap(vm) + vm_offset(vm, VM_Z_INNER_HEAP);
    z->offset_mask = global(vm, VM_Z_ADDRESS_OFFSET_MASK);
    z->good_number = remapped_number(vm, global(vm, VM_Z_POINTER_LOAD_GOOD_MASK));
    uint64_t allocator = z->heap + vm_offset(vm, VM_Z_HEAP_PAGE_ALLOCATOR),
             pages = z->heap + vm_offset(vm, VM_Z_HEAP_PAGE_TABLE);
    uint64_t size = vm_size_of(vm, VM_Z_HEAP);
    for (uint64_t at = z->heap; at < z->heap + MIN_OF(size, 1 << 20); at += 8) {
        uint64_t id = target_number(vm->target, at + Z_GENERATION_ID, 1);
        if (vm_word(vm, at + Z_GENERATION_PAGE_ALLOCATOR) == allocator &&
            vm_word(vm, at + Z_GENERATION_PAGE_TABLE) == pages && id <= OLD &&
            target_mapping_at(vm->target, vm_word(vm, at)))
            z->forwardings[id].table = at + Z_GENERATION_FORWARDING_TABLE;
    }
    z->forwardings[YOUNG].read = z->forwardings[OLD].read = z_forwarding_read;
    if (!z->forwardings[YOUNG].table || !z->forwardings[OLD].table)
        warn_partial(vm->warnings,
                     "ZGC's forwarding tables were not found; objects that have moved may be missing or wrong");
}

static const struct z_forwarding *forwarding_at(struct vm *vm, enum generation generation, uint64_t address) {
    struct z_state *z = vm->snapshot.collector_state;
    return z_forwarding_at(vm, &z->forwardings[generation], address & z->offset_mask);
}

static uint64_t forward(struct vm *vm, enum generation generation, uint64_t address) {
    const struct z_state *z = vm->snapshot.collector_state;
    return (address & ~z->offset_mask) |
           z_forwarding_apply(vm, forwarding_at(vm, generation, address), address & z->offset_mask);
}

static uint64_t resolve_colored(struct vm *vm, uint64_t address, uint64_t color) {
    const struct z_state *z = vm->snapshot.collector_state;
    switch (remapped_number(vm, color) ^ z->good_number) {
    case 0:
        return address;
    case 1:
        return forward(vm, YOUNG, address);
    case 2:
        return forward(vm, OLD, address);
    default: {
        /* Both generations have moved since. Marking leaves both remembered bits set only from old to old. */
        bool is_young = (color & Z_REMEMBERED_BITS) != Z_REMEMBERED_BITS && forwarding_at(vm, YOUNG, address)->entries;
        return forward(vm, is_young ? YOUNG : OLD, address);
    }
    }
}

static uint64_t resolve(struct vm *vm, uint64_t reference) {
    if (reference <= Z_METADATA_BITS)
        return 0;
    unsigned shift = vm->runtime.cpu->z_address_shift;
    return resolve_colored(vm, reference >> (shift ? shift : Z_REMAPPED_SHIFT + remapped_number(vm, reference) + 1),
                           reference);
}

static bool is_in_a_page(struct vm *vm, uint64_t address) {
    const struct z_state *z = vm->snapshot.collector_state;
    uint64_t map =
        vm_get(vm, z->heap + vm_offset(vm, VM_Z_HEAP_PAGE_TABLE) + vm_offset(vm, VM_Z_PAGE_TABLE_MAP), VM_Z_PAGES);
    uint64_t offset = address & z->offset_mask, page = vm_word(vm, map + (offset >> Z_GRANULE_SHIFT) * 8);
    return page && offset < vm_word(vm, page + vm_offset(vm, VM_Z_PAGE_TOP));
}

/* What a core lacks of the page table proves nothing. */
static bool is_allocated(struct vm *vm, uint64_t address) {
    uint64_t faults = vm->target->fault_count;
    bool may_be = is_in_a_page(vm, address) || vm->target->fault_count != faults;
    vm->target->fault_count = faults;
    return may_be;
}

/* The thread's watermark is the struct that it points to and that points back. Only a finished one has a single color.
 */
static uint16_t color_of_thread(struct vm *vm, uint64_t thread) {
    uint64_t size = vm_size_of(vm, VM_JAVA_THREAD), faults = vm->target->fault_count, state = 0;
    for (uint64_t offset = vm_offset(vm, VM_THREAD_STATE) & ~7; offset < MIN_OF(size, 1 << 16) && !state; offset += 8) {
        uint64_t watermark = vm_word(vm, thread + offset);
        if (watermark >= PAGE_BYTES && watermark - thread >= size &&
            vm_word(vm, watermark + WATERMARK_THREAD) == thread &&
            module_at(vm->target, vm_word(vm, watermark)) == vm->libjvm)
            state = target_number(vm->target, watermark + WATERMARK_STATE, 4);
    }
    vm->target->fault_count = faults;
    uint64_t color = state >> 1;
    return state & 1 && color <= Z_METADATA_BITS && __builtin_popcount(remapped_bits(vm, color)) == 1 ? color : 0;
}

/* Frames hold plain addresses, which the JVM updates lazily. Without a color, one that was used again is ambiguous. */
static uint64_t resolve_in_frame(struct vm *vm, uint64_t reference, uint64_t color, uint64_t *other) {
    const struct z_state *z = vm->snapshot.collector_state;
    if (reference <= Z_METADATA_BITS || reference > (z->offset_mask << 1 | 1))
        return resolve(vm, reference);
    if (color)
        return resolve_colored(vm, reference, color);
    uint64_t moved = forward(vm, YOUNG, reference);
    if (moved == reference)
        moved = forward(vm, OLD, reference);
    if (moved != reference && is_in_a_page(vm, reference) && object_klass(vm, reference))
        *other = reference;
    return moved;
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    enum {
        PARTITION_STRIDE = 4096,
        MOST_NODES = 1024
    };
    const struct z_state *z = vm->snapshot.collector_state;
    uint64_t allocator = z->heap + vm_offset(vm, VM_Z_HEAP_PAGE_ALLOCATOR);
    struct heap_space space = {.name = "heap"};
    if (vm_has(vm, VM_Z_ALLOCATOR_PARTITIONS)) {
        uint64_t partition = vm_get(vm, allocator + vm_offset(vm, VM_Z_ALLOCATOR_PARTITIONS), VM_Z_FIRST_PARTITION);
        for (uint64_t node = 0; node < MIN_OF(vm_static(vm, VM_Z_NODE_COUNT), MOST_NODES);
             node++, partition += PARTITION_STRIDE) {
            space.used += vm_get(vm, partition, VM_Z_PARTITION_USED);
            space.committed += vm_get(vm, partition, VM_Z_PARTITION_CAPACITY);
        }
    } else {
        space.used = vm_get(vm, allocator, VM_Z_ALLOCATOR_USED);
        space.committed = vm_get(vm, allocator, VM_Z_ALLOCATOR_CAPACITY);
    }
    VECTOR_PUSH(out, space);
}

static void find_bounds(struct vm *vm, uint64_t *low, uint64_t *high) {
    const struct z_state *z = vm->snapshot.collector_state;
    *low = z->offset_mask + 1;
    *high = 2 * *low;
}

const struct collector generational_z_collector = {.name = "Generational ZGC",
                                                   .flag = XX_USE_ZGC,
                                                   .movers = {"ZWorker", "ZDriver"},
                                                   .list_spaces = list_spaces,
                                                   .find_bounds = find_bounds,
                                                   .refresh = refresh,
                                                   .resolve = resolve,
                                                   .resolve_in_frame = resolve_in_frame,
                                                   .is_allocated = is_allocated,
                                                   .color_of_thread = color_of_thread};
