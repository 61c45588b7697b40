#include "hotspot/memory/memory_use.h"

#include "base/loop_guard.h"
#include "hotspot/code/code_cache.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/memory/metaspace.h"
#include "hotspot/memory/unexported.h"
#include "hotspot/runtime/flags.h"

/* A salvaged core has lost most flags. One that is not set is near the largest number. */
static uint64_t limit_of(struct vm *vm, enum xx_flag flag) {
    if (!vm_has_flag(vm, flag))
        return LIMIT_UNKNOWN;
    return vm_flag_number(vm, flag) >> 60 ? LIMIT_NONE : vm_flag_number(vm, flag);
}

static struct area_use read_heap(struct vm *vm) {
    struct area_use use = {.is_known = true, .limit = limit_of(vm, XX_MAX_HEAP_SIZE)};
    heap_space_list spaces = {0};
    vm->runtime.collector->list_spaces(vm, &spaces);
    VECTOR_EACH (space, &spaces) {
        use.used += space->used;
        use.committed += space->committed;
    }
    VECTOR_FREE(&spaces);
    return use;
}

static struct klass *boot_class(struct vm *vm, const char *internal_name) {
    uint64_t address = klasses_find_boot(vm, internal_name);
    return address ? klass_at(vm, address) : NULL;
}

/* The count was a plain long in early updates of 8. Its name changed by 11. */
static void read_direct(struct vm *vm, struct memory_use *out) {
    uint64_t limit = limit_of(vm, XX_MAX_DIRECT_MEMORY_SIZE);
    out->has_own_direct_limit = limit && limit_is_set(limit);
    struct klass *settings = boot_class(vm, vm->runtime.has.modules ? "jdk/internal/misc/VM" : "sun/misc/VM");
    struct klass *bits = boot_class(vm, "java/nio/Bits");
    const struct java_field *field = bits ? klass_field(vm, bits, "TOTAL_CAPACITY") : NULL;
    field = field || !bits ? field : klass_field(vm, bits, "totalCapacity");
    uint64_t used = field ? object_read_field(vm, klass_mirror(vm, bits), field) : 0;
    used = field && field_is_reference(field) ? object_get(vm, used, "value") : used;
    limit = settings && klass_field(vm, settings, "directMemory") ? klass_get_static(vm, settings, "directMemory")
                                                                  : LIMIT_UNKNOWN;
    out->direct = (struct area_use){settings && (field || !bits), used, used, limit};
}

static void add_code_heap(struct vm *vm, uint64_t heap, struct area_use *use, range_list *reserved) {
    static const enum vm_entry spaces[] = {VM_CODE_HEAP_MEMORY, VM_CODE_HEAP_SEGMAP};
    for (size_t i = 0; reserved && i < COUNT_OF(spaces); i++)
        ranges_add(reserved, vm_get(vm, heap + vm_offset(vm, spaces[i]), VM_VIRTUAL_SPACE_LOW_BOUNDARY),
                   vm_get(vm, heap + vm_offset(vm, spaces[i]), VM_VIRTUAL_SPACE_HIGH_BOUNDARY));
    uint64_t memory = heap + vm_offset(vm, VM_CODE_HEAP_MEMORY), low = vm_get(vm, memory, VM_VIRTUAL_SPACE_LOW);
    uint64_t committed = vm_get(vm, memory, VM_VIRTUAL_SPACE_HIGH) - low;
    uint64_t shift_field = heap + vm_offset(vm, VM_CODE_HEAP_LOG2_SEGMENT_SIZE);
    uint64_t segments = vm_word(vm, shift_field + CODE_HEAP_SEGMENTS_AFTER_SHIFT);
    uint64_t block = vm_word(vm, shift_field + CODE_HEAP_FREE_LIST_AFTER_SHIFT);
    /* A free block has its link right after its header. */
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, block) && block - low < committed;
         block = vm_word(vm, block + vm_size_of(vm, VM_CODE_BLOCK)))
        segments -= vm_get(vm, block, VM_CODE_BLOCK_LENGTH);
    uint64_t used = segments << vm_get(vm, heap, VM_CODE_HEAP_LOG2_SEGMENT_SIZE) % 32;
    use->is_known &= !block && used <= committed;
    use->used += used;
    use->committed += committed;
    use->limit += vm_get(vm, memory, VM_VIRTUAL_SPACE_HIGH_BOUNDARY) - low;
}

static struct area_use read_code_cache(struct vm *vm, range_list *reserved) {
    struct area_use use = {.is_known = !vm->salvage};
    word_list heaps = {0};
    code_cache_list_heaps(vm, &heaps);
    VECTOR_EACH (heap, &heaps)
        add_code_heap(vm, *heap, &use, reserved);
    VECTOR_FREE(&heaps);
    return use;
}

void memory_use_read_places(struct vm *vm, struct memory_use *out, loader_metaspace_list *loaders,
                            range_list *metaspace, range_list *code) {
    *out = (struct memory_use){.heap = read_heap(vm),
                               .metaspace.limit = limit_of(vm, XX_MAX_METASPACE_SIZE),
                               .class_space.limit = limit_of(vm, XX_COMPRESSED_CLASS_SPACE_SIZE),
                               .code_cache = read_code_cache(vm, code)};
    metaspace_read(vm, out, loaders, metaspace);
    read_direct(vm, out);
}

void memory_use_read(struct vm *vm, struct memory_use *out) {
    memory_use_read_places(vm, out, NULL, NULL, NULL);
}
