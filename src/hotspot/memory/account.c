/* All memory starts as unexplained. Each use then claims its addresses, those that are known most surely first. */
#include "hotspot/memory/account.h"

#include "base/cstring.h"
#include "base/log.h"
#include "hotspot/gc/collector.h"
#include "hotspot/memory/collector_tables.h"
#include "hotspot/memory/memory_use.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/threads/platform_thread.h"
#include "target/limits.h"
#include "target/residency/allocators.h"
#include "target/residency/residency.h"
#include "target/residency/stacks.h"

#include <inttypes.h>

enum {
    LEAST_LOGGED_BYTES = 64 << 10
};

/* Frees the list. */
static void claim(struct memory_account *account, enum memory_area area, range_list *ranges) {
    ranges_make_set(ranges);
    ranges_move(&account->resident[AREA_UNEXPLAINED], ranges, &account->resident[area]);
    VECTOR_FREE(ranges);
}

static void claim_range(struct memory_account *account, enum memory_area area, uint64_t start, uint64_t end) {
    range_list ranges = {0};
    ranges_add(&ranges, start, end);
    claim(account, area, &ranges);
}

/* ZGC's heap is a file in memory, of which older releases map each page three times. Its offsets name the pages. */
static void claim_heap_file(struct vm *vm, struct memory_account *account, const char *path) {
    range_list views = {0}, pages = {0}, offsets = {0};
    VECTOR_EACH (mapping, &vm->target->mappings) {
        if (string_equals(mapping->path, path))
            ranges_add(&views, mapping->start, mapping->end);
    }
    ranges_move(&account->resident[AREA_UNEXPLAINED], &views, &pages);
    VECTOR_EACH (range, &pages) {
        const struct mapping *mapping;
        for (uint64_t start = range->start; start < range->end && (mapping = target_mapping_at(vm->target, start));
             start = mapping->end) {
            uint64_t shift = mapping->file_offset - mapping->start;
            ranges_add(&offsets, start + shift, MIN_OF(range->end, mapping->end) + shift);
        }
    }
    ranges_make_set(&offsets);
    account->repeated_bytes = account->is_by_content ? 0 : ranges_size(&pages) - ranges_size(&offsets);
    /* They stand at the start of the first view, where no other use has addresses. */
    if (views.count)
        ranges_add(&account->resident[AREA_HEAP], views.items[0].start, views.items[0].start + ranges_size(&offsets));
    VECTOR_FREE(&views);
    VECTOR_FREE(&pages);
    VECTOR_FREE(&offsets);
}

static void claim_heap(struct vm *vm, struct memory_account *account) {
    uint64_t low, high;
    collector_find_bounds(vm, &low, &high);
    VECTOR_EACH (mapping, &vm->target->mappings) {
        if (vm->runtime.collector->find_bounds && mapping->start >= low && mapping->start < high && *mapping->path) {
            claim_heap_file(vm, account, mapping->path);
            return;
        }
    }
    claim_range(account, AREA_HEAP, low, high);
}

static void read_humongous_sizes(struct vm *vm, struct memory_account *account) {
    if (vm->runtime.collector == &g1_collector) {
        account->region_size = vm_static(vm, VM_G1_REGION_GRAIN_BYTES);
        account->humongous_size = account->region_size / 2;
        account->heap_use_lacks_waste = !vm_has(vm, VM_G1_REGION_TYPE);
    } else if (vm->runtime.collector == &shenandoah_collector && vm_has(vm, VM_SHENANDOAH_REGION_BYTES)) {
        account->region_size = account->humongous_size = vm_static(vm, VM_SHENANDOAH_REGION_BYTES);
    }
}

static uint64_t read_survivor_bytes(struct vm *vm) {
    heap_space_list spaces = {0};
    uint64_t bytes = 0;
    vm->runtime.collector->list_spaces(vm, &spaces);
    VECTOR_EACH (space, &spaces)
        bytes += string_equals(space->name, "from") || string_equals(space->name, "to") ? space->committed : 0;
    VECTOR_FREE(&spaces);
    return bytes;
}

static enum memory_area area_of_file(const struct mapping *mapping) {
    if (string_ends_with(mapping->path, ".jsa") || string_ends_with(mapping->path, ".aot"))
        return AREA_SHARED_CLASSES;
    return mapping->module && module_is_loaded(mapping->module) ? AREA_LIBRARIES : AREA_FILES;
}

static void claim_files(struct vm *vm, struct memory_account *account) {
    if (vm_has(vm, VM_ARCHIVE_START) && !vm->salvage) /* A salvage takes all of memory for its bounds. */
        claim_range(account, AREA_SHARED_CLASSES, vm_static(vm, VM_ARCHIVE_START), vm_static(vm, VM_ARCHIVE_END));
    range_list ranges[AREA_COUNT] = {0};
    struct map file_by_path = {0};
    VECTOR_EACH (mapping, &vm->target->mappings) {
        enum memory_area area = *mapping->path == '[' ? AREA_LIBRARIES : area_of_file(mapping);
        uint64_t key = hash_bytes(mapping->path, strlen(mapping->path)) + area;
        if (!map_get(&file_by_path, key)) {
            VECTOR_PUSH(&account->files, {.path = arena_copy_string(&account->arena, mapping->path), .area = area});
            map_put(&file_by_path, key, (void *)(uintptr_t)account->files.count);
        }
        struct resident_file *file = &account->files.items[(uintptr_t)map_get(&file_by_path, key) - 1];
        file->resident += ranges_overlap(&account->resident[AREA_UNEXPLAINED], mapping->start, mapping->end);
        file->mapped += mapping->end - mapping->start;
        ranges_add(&ranges[area], mapping->start, mapping->end);
        if (area == AREA_LIBRARIES && mapping->module && mapping->start == mapping->module->start) {
            uint64_t start, end;
            module_find_data(mapping->module, &start, &end);
            ranges_add(&ranges[area], start, end);
        }
    }
    for (enum memory_area area = 0; area < AREA_COUNT; area++) {
        if (ranges[area].count)
            claim(account, area, &ranges[area]);
    }
    map_free(&file_by_path);
}

static void claim_stacks(struct vm *vm, struct memory_account *account) {
    range_list stacks = {0};
    word_list threads = {0};
    platform_threads_list_addresses(vm, &threads);
    VECTOR_EACH (address, &threads) {
        struct platform_thread thread = platform_thread_at(vm, *address);
        ranges_add(&stacks, thread.stack_low, thread.stack_high);
        VECTOR_PUSH(&account->stacks, {thread.object, ranges_overlap(&account->resident[AREA_UNEXPLAINED],
                                                                     thread.stack_low, thread.stack_high)});
    }
    account->thread_count = MAX_OF(threads.count, vm->target->threads.count);
    stacks_find(vm->target, &account->resident[AREA_UNEXPLAINED], &stacks);
    ranges_make_set(&stacks);
    account->stack_bytes = ranges_size(&stacks);
    claim(account, AREA_STACKS, &stacks);
    VECTOR_FREE(&threads);
}

static void claim_arenas(struct vm *vm, struct memory_account *account) {
    struct glibc_arenas arenas = {0};
    glibc_find_arenas(vm->target, &arenas);
    account->malloc_arenas = arenas.count;
    account->other_allocator = allocator_other_than_glibc(vm->target);
    if (!arenas.count && !account->other_allocator)
        warn_partial(vm->warnings, "malloc's records are not understood, so its memory is shown as unexplained");
    account->block_runs = arenas.runs;
    claim(account, AREA_MALLOC_FREE, &arenas.free);
    claim(account, AREA_MALLOC_USED, &arenas.memory);
}

static void claim_mapped_blocks(struct vm *vm, struct memory_account *account) {
    range_list blocks = {0};
    if (account->malloc_arenas)
        glibc_find_mapped_blocks(vm->target, &account->resident[AREA_UNEXPLAINED], &blocks);
    VECTOR_EACH (run, &blocks)
        VECTOR_PUSH(&account->block_runs, *run);
    VECTOR_EACH (run, &account->block_runs)
        ranges_add(&account->block_memory, run->start, run->end);
    ranges_make_set(&account->block_memory);
    claim(account, AREA_MALLOC_USED, &blocks);
}

static uint64_t block_size_at(const struct memory_account *account, uint64_t address) {
    const struct vm *vm = account->source;
    const struct range *memory = ranges_find(&account->block_memory, address);
    uint64_t size = memory ? glibc_block_size(vm->target, address) : 0;
    return memory && size <= memory->end - address ? size : 0;
}

static void visit_blocks(const struct memory_account *account, block_visitor *visit, void *context) {
    const struct vm *vm = account->source;
    VECTOR_EACH (run, &account->block_runs)
        glibc_visit_blocks(vm->target, *run, visit, context);
}

static uint64_t word_at(void *vm, uint64_t address) {
    return vm_word(vm, address);
}

void memory_account_read(struct vm *vm, struct memory_account *out) {
    REQUIRE(!vm->target->is_live);
    struct target *target = vm->target;
    uint64_t faults = target->fault_count;
    *out = (struct memory_account){.limits = target_read_limits(target),
                                   .swapped_bytes = residency_swapped_bytes(target),
                                   .word_at = word_at,
                                   .block_size_at = block_size_at,
                                   .visit_blocks = visit_blocks,
                                   .source = vm};
    range_list *rest = &out->resident[AREA_UNEXPLAINED], ranges = {0}, code = {0};
    enum residency_source source = residency_read(target, rest);
    out->is_by_content = source == RESIDENCY_BY_CONTENT;
    if (source == RESIDENCY_BY_MAPPING)
        warn_remark(vm->warnings, "the kernel did not tell which pages of some mappings are resident, so uses that "
                                  "share a mapping are split by estimate");
    memory_use_read_places(vm, &out->use, &out->loaders, &ranges, &code);
    if (!out->use.metaspace.is_known)
        warn_partial(vm->warnings, "the records of metaspace are not understood, so some of it may be unexplained");
    read_humongous_sizes(vm, out);
    out->ignores_requests_to_collect =
        vm_has_flag(vm, XX_DISABLE_EXPLICIT_GC) && vm_flag_number(vm, XX_DISABLE_EXPLICIT_GC);
    out->survivor_bytes = read_survivor_bytes(vm);

    claim_heap(vm, out);
    claim(out, AREA_METASPACE, &ranges);
    claim(out, AREA_CODE_CACHE, &code);
    claim_files(vm, out);
    claim_arenas(vm, out);
    claim_stacks(vm, out);
    collector_tables_find(vm, &ranges);
    claim(out, AREA_COLLECTOR, &ranges);
    claim_mapped_blocks(vm, out);
    if (out->other_allocator)
        claim_range(out, AREA_OTHER_ALLOCATOR, 0, UINT64_MAX);
    VECTOR_EACH (range, rest) {
        if (range->end - range->start >= LEAST_LOGGED_BYTES)
            LOG("unexplained memory: 0x%" PRIx64 ", %" PRIu64 " KiB", range->start, (range->end - range->start) >> 10);
    }
    target->fault_count = faults;
}
