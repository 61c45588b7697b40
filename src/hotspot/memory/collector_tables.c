/*
 * Few of these tables are exported, and each collector and release has others. So the records that the collector's
 * heap leads to are searched for the forms in which HotSpot describes a mapping.
 */
#include "hotspot/memory/collector_tables.h"

#include "base/log.h"
#include "hotspot/gc/serial.h"

#include <inttypes.h>

enum {
    HEAP_RECORD_BYTES = 32 << 10, /* ZGC's has both generations inside. */
    RECORD_BYTES = 1024,
    CARD_TABLE_WORDS = 12,
    MARK_STACK_STEP = 32 << 20,
    DEPTH = 2,
    MOST_LIBRARY_DATA = 16 << 20
};

struct search {
    struct vm *vm;
    uint64_t heap_start, heap_size;
    struct map seen;
    range_list *out;
};

/* The kernel places mappings high, so a smaller number is a size. */
static bool is_mapped_address(uint64_t word) {
    return word > UINT64_C(1) << 32 && !(word >> 56) && word % PAGE_BYTES == 0;
}

/* A table has a byte for so many bytes of the heap, and perhaps a page more. */
static bool is_share_of_heap(const struct search *search, uint64_t size, uint64_t least, uint64_t most) {
    for (uint64_t share = least; share <= most; share *= 2) {
        if (size - search->heap_size / share <= 64 << 10)
            return true;
    }
    return false;
}

/* The bounds of a reservation, followed by those of its committed part. */
static bool is_all_committed(struct vm *vm, uint64_t slot) {
    return vm_word(vm, slot + 16) == vm_word(vm, slot) && vm_word(vm, slot + 24) == vm_word(vm, slot + 8);
}

/* Its size comes before its start, and soon after that comes the place that the card of address 0 would have. */
static bool is_card_table(const struct search *search, uint64_t slot) {
    uint64_t size = vm_word(search->vm, slot - 8), start = vm_word(search->vm, slot);
    for (uint64_t card = 128; card <= 1024; card *= 2) {
        for (uint64_t i = 1; i <= CARD_TABLE_WORDS && is_share_of_heap(search, size, card, card); i++) {
            if (vm_word(search->vm, slot + 8 * i) == start - search->heap_start / card)
                return true;
        }
    }
    return false;
}

/* Of the mapping that starts at the pointer in `slot`; 0 if the words around it do not describe one. */
static uint64_t size_at(const struct search *search, uint64_t slot, int depth) {
    struct vm *vm = search->vm;
    uint64_t before = vm_word(vm, slot - 8), start = vm_word(vm, slot), after = vm_word(vm, slot + 8);
    if (!is_mapped_address(start) || start - search->heap_start < search->heap_size)
        return 0;
    if (after > start && after % PAGE_BYTES == 0 &&
        (is_share_of_heap(search, after - start, 16, 1 << 16) || is_all_committed(vm, slot)))
        return after - start; /* The bounds of a reservation. */
    /* A thread has the end and size of its stack in the same form, so only the heap's own record counts. */
    if (!depth && after < search->heap_size && is_share_of_heap(search, 8 * after, 32, 64))
        return 8 * after; /* A bitmap, as a region of words. */
    if (is_card_table(search, slot))
        return before;
    if (vm->runtime.collector->find_bounds && before == search->heap_size >> 21)
        return 8 * before; /* ZGC's tables have a pointer for each granule of 2 MiB. */
    return 0;
}

static bool may_be_record(struct vm *vm, uint64_t word) {
    return word >= 1 << 20 && !(word >> 56) && word % 8 == 0 && !target_mapping_at(vm->target, word);
}

/* glibc tells where a block ends, so that the search does not run on into its neighbours. */
static uint64_t record_end(struct vm *vm, uint64_t record, uint64_t most) {
    uint64_t size = vm_word(vm, record - 8) & ~UINT64_C(7);
    return record + (size >= 32 && size < most && size % 16 == 0 ? size - 8 : most);
}

static void search_record(struct search *search, uint64_t record, uint64_t end, int depth) {
    struct vm *vm = search->vm;
    for (uint64_t slot = record; slot < end; slot += 8) {
        uint64_t word = vm_word(vm, slot), size = size_at(search, slot, depth);
        if (size)
            LOG("a table of the collector's at 0x%" PRIx64 ", %" PRIu64 " KiB", word, size >> 10);
        ranges_add(search->out, word, word + size);
        if (size || depth == DEPTH || !may_be_record(vm, word) || word - search->heap_start < search->heap_size ||
            map_get(&search->seen, word + depth))
            continue;
        map_put(&search->seen, word + depth, search);
        search_record(search, word, record_end(vm, word, RECORD_BYTES), depth + 1);
    }
}

/* Up to 24, ZGC's mark stacks have a top and an end, which grows in steps. Some updates of 11 keep no start. */
static void search_mark_stacks(struct search *search, uint64_t record, uint64_t record_end) {
    struct vm *vm = search->vm;
    for (uint64_t slot = record; slot < record_end; slot += 8) {
        uint64_t start = vm_word(vm, slot - 8), top = vm_word(vm, slot), end = vm_word(vm, slot + 8);
        if (!is_mapped_address(end) || end - top > MARK_STACK_STEP)
            continue;
        start = is_mapped_address(start) ? start : target_span_start(vm->target, end - 1);
        if (start < top && (end - start) % MARK_STACK_STEP == 0 && !target_mapping_at(vm->target, start))
            ranges_add(search->out, start, end);
    }
}

/* Parallel keeps the tables of a full collection in static variables. Each is a reservation that is all committed. */
static void search_variables(struct search *search) {
    struct vm *vm = search->vm;
    uint64_t start, end;
    module_find_data(vm->libjvm, &start, &end);
    for (uint64_t slot = start; slot < end && slot - start < MOST_LIBRARY_DATA; slot += 8) {
        uint64_t record = vm_word(vm, slot);
        if (!may_be_record(vm, record))
            continue;
        for (uint64_t bounds = record + 8; bounds <= record + 24; bounds += 8) {
            uint64_t low = vm_word(vm, bounds), high = vm_word(vm, bounds + 8);
            if (low && low % PAGE_BYTES == 0 && high - low < search->heap_size && is_all_committed(vm, bounds))
                ranges_add(search->out, low, high);
        }
    }
}

void collector_tables_find(struct vm *vm, range_list *out) {
    struct search search = {.vm = vm, .out = out};
    collector_find_bounds(vm, &search.heap_start, &search.heap_size);
    search.heap_size -= search.heap_start;
    uint64_t heap = collected_heap(vm), end = record_end(vm, heap, HEAP_RECORD_BYTES);
    search_record(&search, heap, end, 0);
    if (vm->runtime.collector->find_bounds)
        search_mark_stacks(&search, heap, end);
    /* From 11 the barrier set, which has the card table, is no longer the heap's. */
    if (vm_has(vm, VM_BARRIER_SET)) {
        uint64_t barriers = vm_static(vm, VM_BARRIER_SET);
        search_record(&search, barriers, record_end(vm, barriers, RECORD_BYTES), 1);
    }
    if (vm->runtime.collector == &cms_collector) {
        uint64_t marker = vm_get(vm, vm_get(vm, serial_old_generation(vm), VM_CMS_SPACE), VM_CMS_SPACE_COLLECTOR);
        search_record(&search, marker, record_end(vm, marker, HEAP_RECORD_BYTES), DEPTH);
    }
    if (vm->runtime.collector == &parallel_collector)
        search_variables(&search);
    map_free(&search.seen);
}
