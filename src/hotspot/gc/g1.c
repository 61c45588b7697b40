#include "hotspot/gc/collector.h"

enum {
    MOST_REGIONS = 1 << 22
};

static uint64_t type_of(struct vm *vm, uint64_t region) {
    return target_number(vm->target, region + vm_offset(vm, VM_G1_REGION_TYPE), 4);
}

/* JDK 8 does not export a region's type, and there any may be old. */
static bool may_be_old(struct vm *vm, uint64_t region) {
    return !vm_has(vm, VM_G1_REGION_TYPE) || type_of(vm, region) & vm_constant(vm, VM_G1_TYPE_OLD_MASK);
}

/* Marking passes over young regions and closed archive regions, whose type is the odd one of the two archive types. */
static bool is_marked_through(struct vm *vm, uint64_t region) {
    uint64_t type = type_of(vm, region);
    return !(type & vm_constant(vm, VM_G1_TYPE_YOUNG_MASK)) &&
           !(type & vm_constant(vm, VM_G1_TYPE_ARCHIVE_MASK) && type & 1);
}

/*
 * Up to JDK 19, dead objects stay in old regions, and the bitmap of the last marking tells them apart. Nothing about it
 * is exported. The marker is the struct that the heap points to and that has two pointers, for the last and the next
 * marking, to bitmaps in itself that cover the heap. Each bitmap also ends in a pointer to itself, so the last such
 * pair counts.
 */
static uint64_t find_last_marking(struct vm *vm) {
    enum {
        MARKER_BYTES = 1024,
        LARGEST_HEAP_RECORD = 1 << 16,
        BITS_AFTER_COVERED = 24
    };
    uint64_t heap = collected_heap(vm), reserved = heap + vm_offset(vm, VM_HEAP_RESERVED);
    uint64_t start = vm_get(vm, reserved, VM_MEM_REGION_START), words = vm_get(vm, reserved, VM_MEM_REGION_WORD_SIZE);
    uint64_t size = vm_size_of(vm, VM_G1_HEAP), faults = vm->target->fault_count, bits = 0;
    for (uint64_t field = heap; field < heap + MIN_OF(size, LARGEST_HEAP_RECORD) && !bits; field += 8) {
        uint64_t marker = vm_word(vm, field);
        for (uint64_t slot = marker; marker % 8 == 0 && vm_word(vm, marker) && slot < marker + MARKER_BYTES;
             slot += 8) {
            uint64_t last = vm_word(vm, slot), next = vm_word(vm, slot + 8);
            if (last - marker >= MARKER_BYTES || next - marker >= MARKER_BYTES || last == next)
                continue;
            uint64_t vtable_size = vm_word(vm, last) == start ? 0 : 8;
            if (vm_word(vm, last + vtable_size) == start && vm_word(vm, last + vtable_size + 8) == words &&
                vm_word(vm, next + vtable_size) == start)
                bits = vm_word(vm, last + vtable_size + BITS_AFTER_COVERED);
        }
    }
    vm->target->fault_count = faults;
    return bits;
}

/* Where the region's top was when the last marking began: the first of two pointers into it that follow its type. */
static uint64_t find_marked_end(struct vm *vm, uint64_t region, const struct heap_range *range) {
    uint64_t end = region + vm_size_of(vm, VM_G1_OLD_REGION);
    for (uint64_t slot = ALIGN_UP(region + vm_offset(vm, VM_G1_REGION_TYPE), 8);
         slot + 16 <= end && slot < region + 1024; slot += 8) {
        if (vm_word(vm, slot) - range->start <= range->region_size &&
            vm_word(vm, slot + 8) - range->start <= range->region_size)
            return vm_word(vm, slot);
    }
    return 0;
}

uint64_t g1_region_table(struct vm *vm) {
    return collected_heap(vm) + vm_offset(vm, VM_G1_HEAP_HRM) + vm_offset(vm, VM_G1_MANAGER_REGIONS);
}

static void list_ranges(struct vm *vm, heap_range_list *out) {
    uint64_t table = g1_region_table(vm);
    uint64_t regions = vm_get(vm, table, VM_G1_TABLE_BASE), count = vm_get(vm, table, VM_G1_TABLE_LENGTH);
    uint64_t bitmap = vm->runtime.has.last_marking_bitmap && !vm->snapshot.is_collecting ? find_last_marking(vm) : 0;
    for (uint64_t i = 0; i < MIN_OF(count, MOST_REGIONS); i++) {
        uint64_t region = vm_word(vm, regions + i * 8);
        if (!region)
            continue;
        VECTOR_PUSH(out, {.start = vm_get(vm, region, VM_G1_REGION_BOTTOM),
                          .end = vm_get(vm, region, VM_G1_REGION_TOP),
                          .region_size = vm_static(vm, VM_G1_REGION_GRAIN_BYTES),
                          .is_old = vm_has(vm, VM_G1_REGION_TYPE) && may_be_old(vm, region),
                          .may_hold_unloaded = may_be_old(vm, region),
                          .mark_bitmap = bitmap});
        if (bitmap && is_marked_through(vm, region))
            VECTOR_LAST(out)->marked_end = find_marked_end(vm, region, VECTOR_LAST(out));
    }
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    heap_range_list ranges = {0};
    list_ranges(vm, &ranges);
    uint64_t used = 0;
    /* In JDK 8 the first region of a humongous object reaches over the others. */
    VECTOR_EACH (range, &ranges)
        used += MIN_OF(range->end - range->start, range->region_size);
    VECTOR_FREE(&ranges);
    /* Regions that were given back keep their records, so the committed size comes from the monitoring figures. */
    uint64_t figures = vm_get(vm, collected_heap(vm), VM_G1_HEAP_MONITORING_SUPPORT);
    uint64_t committed = vm_get(vm, figures, VM_G1_EDEN_SPACE_COMMITTED) +
                         vm_get(vm, figures, VM_G1_SURVIVOR_SPACE_COMMITTED) +
                         vm_get(vm, figures, VM_G1_OLD_GEN_COMMITTED);
    VECTOR_PUSH(out, {"heap", used, committed, 0, 0});
}

const struct collector g1_collector = {.name = "G1",
                                       .flag = XX_USE_G1_GC,
                                       .variables = {VM_G1_REGION_GRAIN_BYTES},
                                       .list_spaces = list_spaces,
                                       .list_ranges = list_ranges};
