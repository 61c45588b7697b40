#include "hotspot/threads/thread_copy.h"

#include "base/cstring.h"
#include "base/loop_guard.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/heap/object.h"
#include "hotspot/threads/monitor.h"
#include "hotspot/threads/virtual_threads.h"

enum {
    BYTES_BELOW_SP = 256, /* Leaf functions use them, and a frame that is being left still lies there. */
    LARGEST_COPY = 1 << 30
};

static const char OWNER_FIELD[] = "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread";

struct copier {
    struct vm *vm;
    kept_range_list ranges;
};

static void add(struct copier *copier, uint64_t address, uint64_t size) {
    if (address && size && size <= LARGEST_COPY)
        VECTOR_PUSH(&copier->ranges, {address, size});
}

/* Without its first word, which belongs to whoever locks it. */
static void add_object(struct copier *copier, uint64_t object) {
    const struct klass *klass = object_klass(copier->vm, object);
    if (klass && !klass->is_array)
        add(copier, object + 8, (klass_record(klass)->layout_helper & ~7) - 8);
}

static void add_handle(struct copier *copier, uint64_t thread, enum vm_entry entry) {
    if (vm_has(copier->vm, entry) && copier->vm->runtime.layout.entries[entry].is_handle)
        add(copier, vm_get(copier->vm, thread, entry), 8);
}

/* A monitor stays with its object for as long as a thread waits for it. */
static void add_monitor(struct copier *copier, uint64_t monitor) {
    struct vm *vm = copier->vm;
    if (!monitor)
        return;
    add(copier, monitor + vm_offset(vm, VM_MONITOR_OBJECT), 8);
    if (vm_has(vm, VM_MONITOR_NEXT_OM))
        add(copier, vm_get(vm, monitor, VM_MONITOR_OBJECT), 8);
}

static void add_continuations(struct copier *copier, uint64_t continuation, const char *link) {
    struct vm *vm = copier->vm;
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, continuation);
         continuation = object_get(vm, continuation, link)) {
        add_object(copier, continuation);
        uint64_t object = object_get(vm, continuation, "jdk.internal.vm.Continuation.tail");
        struct stack_chunk chunk;
        for (struct loop_guard chunks = {0}; loop_guard_admits(&chunks, object) && stack_chunk_read(vm, object, &chunk);
             object = object_get(vm, object, "jdk.internal.vm.StackChunk.parent"))
            add(copier, object, chunk.end + 8 - object);
    }
}

static uint64_t monitor_of_virtual(struct vm *vm, uint64_t object, uint64_t *waiter) {
    *waiter = object_get(vm, object, "java.lang.VirtualThread.objectWaiter");
    return *waiter ? vm_word(vm, *waiter + OBJECT_WAITER_MONITOR) : 0;
}

static void add_virtual(struct copier *copier, uint64_t object) {
    uint64_t waiter;
    add_object(copier, object);
    add_continuations(copier, object_get(copier->vm, object, "java.lang.VirtualThread.cont"),
                      "jdk.internal.vm.Continuation.child");
    add_monitor(copier, monitor_of_virtual(copier->vm, object, &waiter));
    if (waiter)
        add(copier, waiter + OBJECT_WAITER_MONITOR, 8);
}

static void add_stack(struct copier *copier, const struct platform_thread *thread) {
    struct vm *vm = copier->vm;
    uint64_t tops[] = {register_value(&thread->registers, vm->target->arch->sp_register),
                       vm_get(vm, thread->address + vm_offset(vm, VM_THREAD_ANCHOR), VM_ANCHOR_LAST_JAVA_SP)};
    uint64_t low = thread->stack_high;
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        if (tops[i] >= thread->stack_low + BYTES_BELOW_SP && tops[i] < thread->stack_high)
            low = MIN_OF(low, ALIGN_DOWN(tops[i] - BYTES_BELOW_SP, PAGE_BYTES));
    }
    add(copier, low, thread->stack_high - low);
}

static void finish(struct copier *copier, struct kept_set *set) {
    kept_copy_all(copier->vm->target, set, &copier->ranges);
    VECTOR_FREE(&copier->ranges);
}

void thread_copy(struct vm *vm, struct kept_set *set, const struct platform_thread *thread) {
    struct copier copier = {.vm = vm};
    uint64_t record = os_thread_of(vm, thread->address);
    add(&copier, thread->address, vm_size_of(vm, VM_JAVA_THREAD));
    add(&copier, record + vm->runtime.unexported.os_thread_state, 4);
    add(&copier, record + vm_offset(vm, VM_OS_THREAD_ID), 4);
    add(&copier, record + vm_offset(vm, VM_OS_THREAD_PTHREAD_ID), 8);
    add_stack(&copier, thread);
    add_handle(&copier, thread->address, VM_THREAD_OBJECT);
    add_handle(&copier, thread->address, VM_THREAD_VTHREAD);
    add_object(&copier, thread->object);
    add_object(&copier, object_get(vm, thread->object, "java.lang.Thread.holder"));
    add_monitor(&copier, vm_get(vm, thread->address, VM_THREAD_CURRENT_PENDING_MONITOR));
    add_monitor(&copier, vm_get(vm, thread->address, VM_THREAD_CURRENT_WAITING_MONITOR));
    add_continuations(&copier, object_get(vm, thread->object, "java.lang.Thread.cont"),
                      "jdk.internal.vm.Continuation.parent");
    uint64_t mounted = virtual_thread_on(vm, thread);
    if (mounted)
        add_virtual(&copier, mounted);
    finish(&copier, set);
}

void thread_copy_virtual(struct vm *vm, struct kept_set *set, uint64_t object) {
    struct copier copier = {.vm = vm};
    add_virtual(&copier, object);
    finish(&copier, set);
}

static uint64_t address_of_field(struct vm *vm, uint64_t object, const char *name) {
    struct klass *klass = object_klass(vm, object);
    const struct java_field *field = klass ? klass_field(vm, klass, name) : NULL;
    return field ? object + field->offset : 0;
}

uint64_t synchronizer_owner(struct vm *vm, uint64_t synchronizer) {
    return object_get(vm, synchronizer, OWNER_FIELD);
}

/* A thread that waits on a condition may be moved to the queue of its lock. */
static void add_blocker(struct vm *vm, struct awaited_locks *locks, uint64_t blocker) {
    if (address_of_field(vm, blocker, "firstWaiter"))
        blocker = object_get(vm, blocker, "this$0");
    if (address_of_field(vm, blocker, OWNER_FIELD))
        VECTOR_PUSH(&locks->synchronizers, blocker);
}

static void add_awaited_monitor(struct vm *vm, struct awaited_locks *locks, uint64_t monitor) {
    if (!monitor)
        return;
    VECTOR_PUSH(&locks->monitors, monitor);
    VECTOR_PUSH(&locks->words, monitor_object(vm, monitor));
}

void awaited_locks_add_of_virtual(struct vm *vm, struct awaited_locks *locks, uint64_t object) {
    uint64_t waiter;
    add_blocker(vm, locks, object_get(vm, object, "java.lang.Thread.parkBlocker"));
    add_awaited_monitor(vm, locks, monitor_of_virtual(vm, object, &waiter));
}

void awaited_locks_add_of_thread(struct vm *vm, struct awaited_locks *locks, const struct platform_thread *thread) {
    uint64_t waiting = vm_get(vm, thread->address, VM_THREAD_CURRENT_WAITING_MONITOR);
    add_awaited_monitor(vm, locks, waiting);
    add_awaited_monitor(vm, locks, vm_get(vm, thread->address, VM_THREAD_CURRENT_PENDING_MONITOR));
    add_blocker(vm, locks, object_get(vm, thread->object, "java.lang.Thread.parkBlocker"));
    /* notify() changes the state of a thread without waking it. */
    if (waiting) {
        uint64_t holder = object_get(vm, thread->object, "java.lang.Thread.holder");
        VECTOR_PUSH(&locks->words, address_of_field(vm, holder ?: thread->object, "threadStatus"));
    }
    uint64_t mounted = virtual_thread_on(vm, thread);
    if (mounted)
        awaited_locks_add_of_virtual(vm, locks, mounted);
}

void awaited_locks_add(struct vm *vm, struct awaited_locks *locks, const struct lock *lock) {
    if (!lock || !lock->object)
        return;
    if (lock->kind == LOCK_PARKING) {
        if (klass_field(vm, (struct klass *)lock->klass, OWNER_FIELD))
            VECTOR_PUSH(&locks->synchronizers, lock->object);
        return;
    }
    VECTOR_PUSH(&locks->words, lock->object);
    add_awaited_monitor(vm, locks, lock->monitor ?: monitor_of_object(vm, lock->object));
}

static void append(word_list *list, const word_list *more) {
    VECTOR_EACH (word, more)
        VECTOR_PUSH(list, *word);
}

void awaited_locks_add_all(struct awaited_locks *locks, const struct awaited_locks *more) {
    append(&locks->monitors, &more->monitors);
    append(&locks->synchronizers, &more->synchronizers);
    append(&locks->words, &more->words);
}

void awaited_locks_list_words(struct vm *vm, const struct awaited_locks *locks, word_list *out) {
    append(out, &locks->words);
    VECTOR_EACH (monitor, &locks->monitors) {
        VECTOR_PUSH(out, *monitor + vm_offset(vm, VM_MONITOR_OWNER));
        if (vm_has(vm, VM_MONITOR_STACK_LOCKER))
            VECTOR_PUSH(out, *monitor + vm_offset(vm, VM_MONITOR_STACK_LOCKER));
    }
    VECTOR_EACH (synchronizer, &locks->synchronizers)
        VECTOR_PUSH(out, address_of_field(vm, *synchronizer, OWNER_FIELD));
}

void awaited_locks_free(struct awaited_locks *locks) {
    VECTOR_FREE(&locks->monitors);
    VECTOR_FREE(&locks->synchronizers);
    VECTOR_FREE(&locks->words);
}

void words_keep(struct vm *vm, struct kept_set *set, word_list *addresses) {
    struct copier copier = {.vm = vm};
    words_make_set(addresses);
    VECTOR_EACH (address, addresses)
        add(&copier, ALIGN_DOWN(*address, 8), 8);
    finish(&copier, set);
}
