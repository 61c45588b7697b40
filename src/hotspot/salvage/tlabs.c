/* Working out the room that each allocation buffer keeps free after its end, which depends on the CPU and on flags. */
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/salvage/private.h"

enum {
    LARGEST_TLAB_RESERVE = 4096,
    SIZE_MAY_VARY = 1 /* In the layout helper of an instance. */
};

/* A thread asks for its usual size plus that of the object that did not fit, which comes first. 0 if not known. */
static uint64_t end_as_asked_for(struct vm *vm, uint64_t tlab) {
    uint64_t start = vm_get(vm, tlab, VM_TLAB_START);
    const struct klass *klass = start ? object_klass(vm, start) : NULL;
    if (!klass || (klass_record(klass)->layout_helper > 0 && klass_record(klass)->layout_helper & SIZE_MAY_VARY))
        return 0;
    uint64_t size = klass_record(klass)->layout_helper;
    if (klass->is_array)
        size = klass_array_header_size(klass) + (target_number(vm->target, start + vm->runtime.array_length_offset, 4)
                                                 << klass_array_element_shift(klass));
    return start + 8 * vm_get(vm, tlab, VM_TLAB_DESIRED_SIZE) +
           ALIGN_UP(size, vm_flag_number(vm, XX_OBJECT_ALIGNMENT_IN_BYTES));
}

/*
 * A buffer reaches as far as was asked for, or else to the top of a space that had less room. It cannot reach further
 * than either, or into the next buffer, so the smallest of all those distances is the reserve.
 */
const char *salvage_tlabs(struct vm *vm) {
    word_list followers = {0};
    heap_range_list ranges = {0};
    if (vm->runtime.collector->list_ranges)
        vm->runtime.collector->list_ranges(vm, &ranges);
    VECTOR_EACH (range, &ranges)
        VECTOR_PUSH(&followers, range->end);
    uint64_t reserve = LARGEST_TLAB_RESERVE, offset = vm_offset(vm, VM_THREAD_TLAB);
    VECTOR_EACH (thread, &vm->salvage->threads)
        VECTOR_PUSH(&followers, vm_get(vm, *thread + offset, VM_TLAB_START));
    words_make_set(&followers);
    VECTOR_EACH (thread, &vm->salvage->threads) {
        uint64_t end = unexported_tlab_end(vm, *thread + offset);
        size_t next = words_count_at_most(followers.items, followers.count, sizeof end, end - 1);
        if (next < followers.count)
            reserve = MIN_OF(reserve, followers.items[next] - end);
        uint64_t asked = end_as_asked_for(vm, *thread + offset);
        if (asked > end)
            reserve = MIN_OF(reserve, asked - end);
    }
    VECTOR_FREE(&followers);
    VECTOR_FREE(&ranges);
    uint64_t words = reserve < LARGEST_TLAB_RESERVE ? reserve / 8 : 0;
    salvage_set_static(vm, VM_TLAB_PREFETCH_RESERVE, words);
    salvage_set_static(vm, VM_HEAP_LAB_ALIGNMENT_RESERVE, words);
    return NULL;
}
