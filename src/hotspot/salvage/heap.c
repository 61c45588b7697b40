/* Finding the heap again, and which collector it belongs to: the one whose reading of it has room for every thread. */
#include "hotspot/gc/serial.h"
#include "hotspot/heap/object.h"
#include "hotspot/salvage/private.h"

enum {
    MOST_CANDIDATES = 16,
    /* Card tables and the like also record the heap's bounds, but have 40 virtual methods at most. Heaps have 56 or
     * more. */
    FEWEST_HEAP_METHODS = 48
};

static bool is_inside(const struct salvage *salvage, uint64_t start, uint64_t end) {
    return salvage->heap <= start && start <= end && end <= salvage->heap_end;
}

static bool take_as_heap(struct vm *vm, uint64_t heap, uint64_t object) {
    struct salvage *salvage = vm->salvage;
    uint64_t reserved = heap + vm_offset(vm, VM_HEAP_RESERVED);
    salvage->heap = vm_get(vm, reserved, VM_MEM_REGION_START);
    salvage->heap_end = salvage->heap + 8 * vm_get(vm, reserved, VM_MEM_REGION_WORD_SIZE);
    if (!salvage->heap || (salvage->heap | salvage->heap_end) % PAGE_BYTES || !is_inside(salvage, object, object + 8) ||
        vm_get(vm, heap, VM_HEAP_IS_COLLECTING) > 1 || !salvage_is_vtable(vm, vm_word(vm, heap), FEWEST_HEAP_METHODS))
        return false;
    salvage_set_static(vm, VM_HEAP, heap);
    return true;
}

static bool prepare_g1(struct vm *vm) {
    uint64_t count = vm_get(vm, g1_region_table(vm), VM_G1_TABLE_LENGTH);
    salvage_set_static(vm, VM_G1_REGION_GRAIN_BYTES, (vm->salvage->heap_end - vm->salvage->heap) / MAX_OF(count, 1));
    return count;
}

/* The records of Serial pass for those of CMS, but for the bitmap with which CMS covers its old generation. */
static bool prepare_cms(struct vm *vm) {
    uint64_t space = vm_get(vm, serial_old_generation(vm), VM_CMS_SPACE);
    uint64_t bitmap = vm_get(vm, space, VM_CMS_SPACE_COLLECTOR) + vm_offset(vm, VM_CMS_MARK_BITMAP);
    return 8 * vm_get(vm, bitmap, VM_CMS_BITMAP_WORDS) == serial_old_reserved_bytes(vm);
}

static uint64_t bottom_of_space(struct vm *vm, uint64_t space) {
    uint64_t bottom = vm_get(vm, space, VM_MUTABLE_SPACE_BOTTOM);
    uint64_t top = vm_get(vm, space, VM_MUTABLE_SPACE_TOP), end = vm_get(vm, space, VM_MUTABLE_SPACE_END);
    return is_inside(vm->salvage, bottom, top) && is_inside(vm->salvage, top, end) ? bottom : 0;
}

static bool starts_old_generation(struct vm *vm, uint64_t old, uint64_t bottom) {
    return bottom == vm->salvage->heap &&
           vm_get(vm, vm_get(vm, old, VM_PARALLEL_OLD_VIRTUAL_SPACE), VM_PARALLEL_MEMORY_START) == bottom;
}

/* Its spaces have been in either order. */
static bool is_in_young_generation(struct vm *vm, uint64_t young, uint64_t bottom) {
    uint64_t memory = vm_get(vm, young, VM_PARALLEL_YOUNG_VIRTUAL_SPACE);
    uint64_t start = vm_get(
        vm, memory, vm_has(vm, VM_PARALLEL_MEMORY_BOUNDARY) ? VM_PARALLEL_MEMORY_BOUNDARY : VM_PARALLEL_MEMORY_START);
    uint64_t from = bottom_of_space(vm, vm_get(vm, young, VM_PARALLEL_YOUNG_FROM_SPACE));
    uint64_t to = bottom_of_space(vm, vm_get(vm, young, VM_PARALLEL_YOUNG_TO_SPACE));
    uint64_t survivors = MIN_OF(from, to);
    return start && start == MIN_OF(bottom, survivors);
}

/* Only static variables point to the generations. Each is found by its pointer to its first space. */
static bool prepare_parallel(struct vm *vm) {
    uint64_t found_old = 0, found_young = 0;
    VECTOR_EACH (space, &vm->salvage->objects) {
        word_list places = {0};
        uint64_t bottom = bottom_of_space(vm, *space);
        if (bottom && bottom % PAGE_BYTES == 0)
            salvage_search(vm, *space, *space + 1, &places);
        VECTOR_EACH (place, &places) {
            uint64_t old = *place - vm_offset(vm, VM_PARALLEL_OLD_OBJECT_SPACE);
            uint64_t young = *place - vm_offset(vm, VM_PARALLEL_YOUNG_EDEN_SPACE);
            if (starts_old_generation(vm, old, bottom))
                found_old = old;
            else if (is_in_young_generation(vm, young, bottom))
                found_young = young;
        }
        VECTOR_FREE(&places);
    }
    salvage_set_static(vm, VM_PARALLEL_OLD_GEN, found_old);
    salvage_set_static(vm, VM_PARALLEL_YOUNG_GEN, found_young);
    uint64_t young_memory = vm_get(vm, found_young, VM_PARALLEL_YOUNG_VIRTUAL_SPACE);
    return found_old && vm_get(vm, young_memory, VM_PARALLEL_MEMORY_END) == vm->salvage->heap_end;
}

/* The records of its regions are often lost too. */
static bool is_shenandoah(struct vm *vm) {
    uint64_t count = vm_get(vm, collected_heap(vm), VM_SHENANDOAH_NUM_REGIONS);
    uint64_t size = vm->salvage->heap_end - vm->salvage->heap, region = count ? size / count : 0;
    uint64_t committed = vm_get(vm, collected_heap(vm), VM_SHENANDOAH_COMMITTED);
    return count > 1 && region >= PAGE_BYTES && region * count == size && !(region & (region - 1)) && committed &&
           committed <= size && committed % region == 0;
}

static bool has_sound_spaces(struct vm *vm) {
    heap_space_list spaces = {0};
    vm->runtime.collector->list_spaces(vm, &spaces);
    bool is_sound = true;
    VECTOR_EACH (space, &spaces) {
        uint64_t bottom = space->bottom ? space->bottom : vm->salvage->heap;
        is_sound &= is_inside(vm->salvage, bottom, bottom + space->used) &&
                    is_inside(vm->salvage, bottom, bottom + space->reserved) &&
                    (!space->bottom || is_inside(vm->salvage, bottom + space->used, bottom + space->committed));
    }
    VECTOR_FREE(&spaces);
    return is_sound;
}

static bool explains_heap(struct vm *vm) {
    if (!vm->runtime.collector->list_ranges)
        return is_shenandoah(vm);
    heap_range_list ranges = {0};
    vm->runtime.collector->list_ranges(vm, &ranges);
    VECTOR_SORT(&ranges, words_compare_first);
    bool explains = true;
    VECTOR_EACH (range, &ranges)
        explains &= is_inside(vm->salvage, range->start, range->end);
    VECTOR_EACH (thread, &vm->salvage->threads) {
        uint64_t object = vm_get_object(vm, *thread, VM_THREAD_OBJECT);
        const struct heap_range *range = VECTOR_FLOOR(&ranges, object);
        /* The top of a space that a collection is filling lags behind. */
        explains &= range && (object < range->end || vm_get(vm, collected_heap(vm), VM_HEAP_IS_COLLECTING));
    }
    VECTOR_FREE(&ranges);
    return explains;
}

/* Asking for another collector's fields leaves a gap, and here it only rules that collector out. */
static bool try_collector(struct vm *vm, const struct collector *collector, bool (*prepare)(struct vm *vm)) {
    struct warnings *warnings = vm->warnings, lacks = {0};
    const char *gap = vm->runtime.layout.gap;
    vm->warnings = &lacks;
    vm->runtime.collector = collector;
    bool fits = (!prepare || prepare(vm)) && explains_heap(vm) && has_sound_spaces(vm) && !lacks.is_partial;
    vm->warnings = warnings;
    vm->runtime.layout.gap = gap;
    warnings_free(&lacks);
    return fits;
}

static bool find_collector(struct vm *vm) {
    static const struct {
        const struct collector *collector;
        bool (*prepare)(struct vm *vm);
    } kinds[] = {{&g1_collector, prepare_g1}, {&shenandoah_collector, NULL}, {&cms_collector, prepare_cms},
                 {&serial_collector, NULL},   {&epsilon_collector, NULL},    {&parallel_collector, prepare_parallel}};
    uint64_t object = vm_get_object(vm, vm->salvage->threads.items[0], VM_THREAD_OBJECT);
    word_list heaps = {0};
    VECTOR_EACH (each, &vm->salvage->objects) {
        if (heaps.count < MOST_CANDIDATES && take_as_heap(vm, *each, object))
            VECTOR_PUSH(&heaps, *each);
    }
    bool is_found = false;
    for (size_t kind = 0; kind < COUNT_OF(kinds) && !is_found; kind++) {
        for (size_t i = 0; i < heaps.count && !is_found; i++)
            is_found = take_as_heap(vm, heaps.items[i], object) &&
                       try_collector(vm, kinds[kind].collector, kinds[kind].prepare);
    }
    VECTOR_FREE(&heaps);
    return is_found;
}

const char *salvage_heap(struct vm *vm) {
    if (!find_collector(vm))
        return "its heap";
    salvage_set_flag(vm, XX_MAX_HEAP_SIZE, vm->salvage->heap_end - vm->salvage->heap);
    return NULL;
}
