#include "hotspot/gc/heap_use.h"

#include "base/cstring.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/runtime/unexported_variables.h"

/* The pair is recognised by its values. If it is not, all that is used now may have outlasted a collection. */
static uint64_t used_after_last_collection(struct vm *vm, const struct heap_use *use) {
    uint64_t reserved = collected_heap(vm) + vm_offset(vm, VM_HEAP_RESERVED);
    for (uint64_t words = 2; vm->runtime.has.use_at_last_collection && words <= LAST_COLLECTION_WORDS; words++) {
        uint64_t capacity = vm_word(vm, reserved - 8 * words), used = vm_word(vm, reserved - 8 * words + 8);
        if (capacity && capacity <= use->maximum && capacity % PAGE_BYTES == 0 && used && used <= capacity)
            return MIN_OF(used, use->used);
    }
    return use->used;
}

static uint64_t used_in_g1_eden(struct vm *vm) {
    return vm_get(vm, vm_get(vm, collected_heap(vm), VM_G1_HEAP_MONITORING_SUPPORT), VM_G1_EDEN_SPACE_USED);
}

struct heap_use heap_use_read(struct vm *vm) {
    REQUIRE(vm_is_paused(vm));
    struct heap_use use = {.maximum = vm_flag_number(vm, XX_MAX_HEAP_SIZE)};
    heap_space_list spaces = {0};
    vm->runtime.collector->list_spaces(vm, &spaces);
    VECTOR_EACH (space, &spaces) {
        use.used += space->used;
        if (!string_equals(space->name, "old"))
            continue;
        use.has_old_space = true;
        use.room = space->reserved;
        use.lasting = space->used;
    }
    VECTOR_FREE(&spaces);
    if (use.has_old_space)
        return use;
    use.room = use.maximum;
    if (vm->runtime.collector == &g1_collector)
        use.lasting = use.used - MIN_OF(used_in_g1_eden(vm), use.used);
    else
        use.lasting = vm->runtime.collector == &epsilon_collector ? use.used : used_after_last_collection(vm, &use);
    return use;
}
