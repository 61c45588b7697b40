#include "hotspot/heap/vm_handles.h"

#include "base/loop_guard.h"
#include "hotspot/frames/frame_values.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"

enum {
    MOST_BLOCKS = 1 << 22,
    MOST_HANDLES_IN_BLOCK = 256,
    LONGEST_NAME = 64,
    NEIGHBOURHOOD = 1024,
    LARGEST_DATA = 8 << 20
};

static void add_slot(struct vm *vm, uint64_t slot, word_list *out) {
    uint64_t value = vm_word(vm, slot);
    if (value)
        VECTOR_PUSH(out, object_from_wide(vm, value));
}

/* A thread's own references are kept like those in its frames. */
static void add_thread_slot(struct vm *vm, uint64_t slot, uint16_t color, word_list *out) {
    struct frame_object found = frame_object_in_slot(vm, &(struct frame){.color = color}, slot, false);
    VECTOR_PUSH(out, found.object);
    if (found.other)
        VECTOR_PUSH(out, found.other);
}

/* Blocks after the first that is not full hold old values. */
static void add_handle_blocks(struct vm *vm, uint64_t first, uint16_t color, word_list *out) {
    uint64_t capacity = vm_constant(vm, VM_JNI_BLOCK_BLOCK_SIZE_IN_OOPS) % (MOST_HANDLES_IN_BLOCK + 1);
    struct loop_guard frames = {0}, blocks = {0};
    for (; loop_guard_admits(&frames, first); first = vm_word(vm, first + unexported_pushed_handles_offset(vm))) {
        for (uint64_t block = first; loop_guard_admits(&blocks, block); block = vm_get(vm, block, VM_JNI_BLOCK_NEXT)) {
            uint64_t used = vm_get(vm, block, VM_JNI_BLOCK_TOP);
            for (uint64_t i = 0; i < MIN_OF(used, capacity); i++)
                add_thread_slot(vm, block + vm_offset(vm, VM_JNI_BLOCK_HANDLES) + 8 * i, color, out);
            if (used != capacity)
                break;
        }
    }
    if (frames.has_looped || blocks.has_looped)
        warn_partial(vm->warnings, "a list of JNI references is damaged, so some roots may be missing");
}

const char *vm_handles_storage_name(struct vm *vm, uint64_t storage) {
    uint64_t blocks = storage && storage % 8 == 0 ? vm_word(vm, storage + OOP_STORAGE_BLOCKS) : 0;
    if (!blocks || !vm_word(vm, blocks) || vm_word(vm, blocks + OOP_BLOCKS_COUNT) > vm_word(vm, blocks) ||
        vm_word(vm, blocks) > MOST_BLOCKS)
        return NULL;
    return target_string(vm->target, vm_word(vm, storage + OOP_STORAGE_NAME), LONGEST_NAME, snapshot_arena(vm));
}

static void add_storage(struct vm *vm, uint64_t storage, word_list *out) {
    uint64_t blocks = vm_word(vm, storage + OOP_STORAGE_BLOCKS), count = vm_word(vm, blocks + OOP_BLOCKS_COUNT);
    struct map seen = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t block = vm_word(vm, blocks + OOP_BLOCKS_FIRST + 8 * i);
        if (map_get(&seen, block))
            continue;
        map_put(&seen, block, vm);
        for (uint64_t used = vm_word(vm, block + OOP_BLOCK_USED); used; used &= used - 1)
            add_slot(vm, block + 8 * __builtin_ctzll(used), out);
    }
    map_free(&seen);
}

void vm_handles_jni_global(struct vm *vm, word_list *out) {
    uint64_t handles = vm_static(vm, VM_JNI_GLOBAL_HANDLES);
    if (!vm->runtime.has.handle_storages)
        add_handle_blocks(vm, handles, 0, out);
    else if (vm_handles_storage_name(vm, handles))
        add_storage(vm, handles, out);
    else
        warn_partial(vm->warnings, "one kind of root was skipped: JNI global references, whose table cannot be read");
}

void vm_handles_of_thread(struct vm *vm, uint64_t thread, word_list *out) {
    static const enum vm_entry fields[] = {VM_THREAD_PENDING_EXCEPTION, VM_THREAD_EXCEPTION_OOP, VM_THREAD_VM_RESULT};
    uint16_t color = collector_color_of_thread(vm, thread);
    add_handle_blocks(vm, vm_get(vm, thread, VM_THREAD_ACTIVE_HANDLES), color, out);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (vm_has(vm, fields[i]))
            add_thread_slot(vm, thread + vm_offset(vm, fields[i]), color, out);
    }
}

void vm_handles_of_caller(struct vm *vm, const struct frame *frame, word_list *out) {
    uint64_t slot = frame->site->kind == CODE_UPCALL
                        ? frame->unextended_sp + unexported_upcall_anchor_offset(vm, frame->site->blob->address) +
                              vm_size_of(vm, VM_ANCHOR) + UPCALL_HANDLES_AFTER_ANCHOR
                        : frame_call_wrapper(vm, frame) + CALL_WRAPPER_HANDLES;
    add_handle_blocks(vm, vm_word(vm, slot), frame->color, out);
}

/* The array of all storages is not exported. It is the place in libjvm's data where the JNI one stands among several.
 */
static uint64_t find_storage_set(struct vm *vm) {
    enum {
        FEWEST_STORAGES = 8
    };
    uint64_t known = vm_offset(vm, VM_JNI_GLOBAL_HANDLES), wanted = vm_word(vm, known);
    for (uint64_t distance = 8; distance < LARGEST_DATA; distance += 8) {
        for (uint64_t slot = known - distance; slot <= known + distance; slot += 2 * distance) {
            if (vm_word(vm, slot) != wanted)
                continue;
            uint64_t first = slot, last = slot;
            while (vm_handles_storage_name(vm, vm_word(vm, first - 8)))
                first -= 8;
            while (vm_handles_storage_name(vm, vm_word(vm, last + 8)))
                last += 8;
            if (last - first >= 8 * (FEWEST_STORAGES - 1))
                return first;
        }
    }
    return 0;
}

static bool add_storages(struct vm *vm, bool weak, word_list *out) {
    uint64_t slot = find_storage_set(vm);
    for (const char *name; slot && (name = vm_handles_storage_name(vm, vm_word(vm, slot))); slot += 8) {
        if ((strstr(name, "Weak") != NULL) == weak && vm_word(vm, slot) != vm_static(vm, VM_JNI_GLOBAL_HANDLES))
            add_storage(vm, vm_word(vm, slot), out);
    }
    return slot;
}

void vm_handles_weak(struct vm *vm, word_list *out) {
    if (!vm_has(vm, VM_MAIN_THREAD_GROUP))
        add_storages(vm, true, out);
}

void vm_handles_internal(struct vm *vm, word_list *out) {
    uint64_t faults = vm->target->fault_count;
    if (vm_has(vm, VM_MAIN_THREAD_GROUP)) {
        /* Before they moved into storages these were variables. Some are exported, and the rest lie among them. */
        uint64_t known = vm_offset(vm, VM_MAIN_THREAD_GROUP);
        for (uint64_t slot = known - NEIGHBOURHOOD; slot < known + NEIGHBOURHOOD; slot += 8)
            add_slot(vm, slot, out);
        add_slot(vm, vm_offset(vm, VM_SYSTEM_LOADER_LOCK), out);
        warn_remark(
            vm->warnings,
            "one kind of root was skipped: the few references that JDK %d keeps for JMX and JVMTI are in no table",
            vm->runtime.release);
    } else if (!add_storages(vm, false, out)) {
        warn_partial(vm->warnings,
                     "one kind of root was skipped: the JVM's own global handles, whose tables were not found");
    }
    vm->target->fault_count = faults;
}
