#include "hotspot/threads/monitor.h"

#include "hotspot/frames/frame_values.h"
#include "hotspot/runtime/flags.h"

enum {
    DEEPEST_LOCK_STACK = 64
};

static uint64_t read_reference(struct vm *vm, uint64_t monitor) {
    uint64_t object = monitor ? vm_get(vm, monitor, VM_MONITOR_OBJECT) : 0;
    /* Since monitors are deflated concurrently, they refer to their object through a weak handle. */
    if (object && vm_has(vm, VM_MONITOR_NEXT_OM))
        object = vm_word(vm, object);
    return object;
}

uint64_t monitor_object(struct vm *vm, uint64_t monitor) {
    return object_from_wide(vm, read_reference(vm, monitor));
}

bool monitor_is_lost(struct vm *vm, uint64_t monitor) {
    return monitor && !read_reference(vm, monitor);
}

static void index_monitors(struct vm *vm) {
    struct map seen = {0};
    vm->snapshot.monitors_are_indexed = true;
    for (uint64_t monitor = vm_get(vm, vm_offset(vm, VM_MONITORS_IN_USE), VM_MONITOR_LIST_HEAD);
         monitor && !map_get(&seen, monitor); monitor = vm_get(vm, monitor, VM_MONITOR_NEXT_OM)) {
        map_put(&seen, monitor, vm);
        /* The list starts with the newest, and may still hold an object's earlier, deflated monitor. */
        uint64_t object = monitor_object(vm, monitor);
        if (!map_get(&vm->snapshot.monitor_by_object, object))
            map_put(&vm->snapshot.monitor_by_object, object, (void *)monitor);
    }
    map_free(&seen);
}

void monitors_forget(struct vm *vm) {
    map_free(&vm->snapshot.monitor_by_object);
    vm->snapshot.monitors_are_indexed = false;
}

uint64_t monitor_of_object(struct vm *vm, uint64_t object) {
    uint64_t mark = vm_word(vm, object);
    if ((mark & MARK_LOCK_BITS) != MARK_MONITOR)
        return 0;
    if (!vm_flag_number(vm, XX_USE_OBJECT_MONITOR_TABLE))
        return mark & ~(uint64_t)MARK_LOCK_BITS;
    if (!vm->snapshot.monitors_are_indexed)
        index_monitors(vm);
    return (uint64_t)map_get(&vm->snapshot.monitor_by_object, object);
}

uint64_t monitor_owner(struct vm *vm, uint64_t monitor) {
    enum {
        BEING_DEFLATED = 2
    };
    uint64_t owner = vm_get(vm, monitor, VM_MONITOR_OWNER);
    if (vm_has(vm, VM_MONITOR_STACK_LOCKER) && monitor_owner_is_anonymous(vm, owner) &&
        vm_get(vm, monitor, VM_MONITOR_STACK_LOCKER))
        return vm_get(vm, monitor, VM_MONITOR_STACK_LOCKER);
    return owner == BEING_DEFLATED || owner == UINT64_MAX ? 0 : owner;
}

bool monitor_owner_is_anonymous(struct vm *vm, uint64_t owner) {
    return vm_has(vm, VM_MONITOR_ANONYMOUS_OWNER) && owner == vm_constant(vm, VM_MONITOR_ANONYMOUS_OWNER);
}

bool monitor_owners_are_thread_ids(struct vm *vm) {
    return vm_has(vm, VM_THREAD_MONITOR_OWNER_ID);
}

void lock_stack_read(struct vm *vm, const struct platform_thread *thread, word_list *out) {
    if (!vm_has(vm, VM_THREAD_LOCK_STACK))
        return;
    uint64_t stack = thread->address + vm_offset(vm, VM_THREAD_LOCK_STACK);
    uint64_t base = stack + vm_offset(vm, VM_LOCK_STACK_BASE),
             top = thread->address + vm_get(vm, stack, VM_LOCK_STACK_TOP);
    for (uint64_t slot = base; slot < top && slot < base + 8 * DEEPEST_LOCK_STACK; slot += 8) {
        struct frame_object held = frame_object_in_slot(vm, &(struct frame){0}, slot, false);
        bool is_other = held.other && (vm_word(vm, held.object) & MARK_LOCK_BITS) == MARK_UNLOCKED;
        VECTOR_PUSH(out, is_other ? held.other : held.object);
    }
}

static bool is_on_lock_stack(struct vm *vm, const struct platform_thread *thread, uint64_t object) {
    word_list held = {0};
    bool is_found = false;
    lock_stack_read(vm, thread, &held);
    VECTOR_EACH (each, &held)
        is_found |= *each == object;
    VECTOR_FREE(&held);
    return is_found;
}

static bool is_in_stack(const struct platform_thread *thread, uint64_t address) {
    return address >= thread->stack_low && address < thread->stack_high;
}

bool monitor_is_held_by(struct vm *vm, uint64_t object, const struct platform_thread *thread, uint64_t thread_id) {
    if (!object_klass(vm, object))
        return false;
    uint64_t mark = vm_word(vm, object);
    if ((mark & MARK_LOCK_BITS) == MARK_LOCKED)
        return is_in_stack(thread, mark) || is_on_lock_stack(vm, thread, object);
    if ((mark & 7) == MARK_BIASED && vm_flag_number(vm, XX_USE_BIASED_LOCKING))
        return ALIGN_DOWN(mark, vm_constant(vm, VM_MARK_BIASED_LOCK_ALIGNMENT)) == thread->address;
    uint64_t monitor = monitor_of_object(vm, object);
    /* What a collector has left behind of a moved object still points to the monitor. */
    uint64_t owner = monitor && monitor_object(vm, monitor) == object ? monitor_owner(vm, monitor) : 0;
    if (monitor_owner_is_anonymous(vm, owner))
        return is_on_lock_stack(vm, thread, object);
    return owner &&
           (is_in_stack(thread, owner) || owner == (monitor_owners_are_thread_ids(vm) ? thread_id : thread->address));
}
