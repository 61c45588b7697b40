#include "hotspot/threads/progress.h"

#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/threads/monitor.h"
#include "hotspot/threads/time_limits.h"
#include "target/procfs.h"
#include "target/sleepers.h"

#include <ctype.h>

enum {
    LARGEST_NATIVE_STACK = 16 << 10,
    MOST_MOVES_IN_A_CYCLE = 2
};

uint64_t progress_count_wakeups(const struct vm *vm, pid_t target_id) {
    static const char label[] = "\nvoluntary_ctxt_switches:";
    struct buffer status = {0};
    const char *line = vm->target->is_live && target_id && procfs_read(target_id, "status", &status)
                           ? strstr(buffer_string(&status), label)
                           : NULL;
    uint64_t count = line ? strtoull(line + strlen(label), NULL, 10) : 0;
    buffer_free(&status);
    return count;
}

/* They hold the time at which the wait ends, to the nanosecond, and nothing that a collection moves. */
static uint64_t hash_native_frames(struct vm *vm, const struct platform_thread *thread, uint64_t last_java_sp) {
    uint8_t bytes[LARGEST_NATIVE_STACK];
    uint64_t sp = thread->registers.value[vm->target->arch->sp_register], size = last_java_sp - sp;
    return thread->target_id && size <= sizeof bytes && target_read(vm->target, sp, bytes, size)
               ? hash_bytes(bytes, size)
               : 0;
}

static uint64_t count_collections(struct vm *vm) {
    return vm_get(vm, collected_heap(vm), VM_HEAP_TOTAL_COLLECTIONS);
}

/* The file starts with the number of the call, or else with -1 or "running". */
static bool is_in_kernel(const struct vm *vm, pid_t target_id) {
    struct buffer call = {0};
    bool is_so = vm->target->is_live && target_id && procfs_read(target_id, "syscall", &call) &&
                 isdigit((unsigned char)*buffer_string(&call));
    buffer_free(&call);
    return is_so;
}

struct wait_mark progress_mark_wait(struct vm *vm, const struct thread_dump *dump, const platform_thread_list *platform,
                                    struct locals_reader *locals, const struct java_thread *thread) {
    REQUIRE(vm_is_paused(vm));
    struct wait_mark mark = {0};
    const struct java_thread *runner = thread->kind == THREAD_VIRTUAL ? thread->partner : thread;
    size_t index = runner ? (size_t)(runner - dump->threads.items) : SIZE_MAX;
    if (runner && index < platform->count) {
        mark.target_id = platform->items[index].target_id;
        mark.was_stopped = !platform->items[index].is_unstopped;
        mark.wakeups = progress_count_wakeups(vm, mark.target_id);
        mark.has_woken = !mark.was_stopped && thread_has_run_since(mark.target_id, platform->items[index].turns);
        mark.deadline = hash_native_frames(vm, &platform->items[index], runner->last_java_sp);
    } else if (thread->kind == THREAD_VIRTUAL) {
        /* From JDK 24 it keeps the task that is to wake it. */
        uint64_t timer = object_get(vm, thread->object, "java.lang.VirtualThread.timeoutTask");
        mark.deadline = object_get(vm, timer, "when") | object_get(vm, timer, "time");
    }
    if (thread->status == STATUS_PARKED_TIMED || thread->status == STATUS_IN_TIMED_WAIT ||
        thread->status == STATUS_SLEEPING)
        mark.timeout = time_limit_read(vm, locals, thread, mark.target_id);
    mark.is_in_kernel = thread->status == STATUS_RUNNABLE && is_in_kernel(vm, mark.target_id);
    /* It may be on its way back into a call, after a stop by someone else. */
    mark.was_stopped |= thread->status == STATUS_RUNNABLE && !mark.is_in_kernel;
    mark.epoch = vm->runtime.collector->resolve ? 0 : count_collections(vm) + 1;
    return mark;
}

bool progress_is_interrupted(struct vm *vm, const struct java_thread *thread) {
    REQUIRE(vm_is_paused(vm));
    /* Up to JDK 13 the JVM keeps the flag. */
    if (vm_has(vm, VM_OS_THREAD_INTERRUPTED))
        return thread->address && vm_get(vm, os_thread_of(vm, thread->address), VM_OS_THREAD_INTERRUPTED);
    return object_get(vm, thread->object, "java.lang.Thread.interrupted");
}

/* A thread is known by its id, which stays when its object moves. */
static uint64_t read_owner(struct vm *vm, const struct lock_watch *watch) {
    if (watch->kind == LOCK_CLASS_INITIALIZATION)
        return (uint8_t)vm_get(vm, watch->address, VM_KLASS_INIT_STATE);
    if (watch->kind != LOCK_PARKING)
        return watch->address ? monitor_owner(vm, watch->address) : 0;
    if (klass_is_a(watch->klass, "java.util.concurrent.Semaphore$Sync"))
        return object_get(vm, watch->address, "state");
    uint64_t thread =
        object_get(vm, watch->address, "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread") |
        object_get(vm, watch->address, "java.util.concurrent.locks.ReentrantReadWriteLock$Sync.firstReader") |
        object_get(vm, watch->address, "java.util.concurrent.FutureTask.runner");
    return thread ? object_get(vm, thread, "java.lang.Thread.tid") ?: watch->owner : 0;
}

static bool moves_at_any_time(struct vm *vm, const struct lock_watch *watch) {
    return watch->kind == LOCK_PARKING && vm->runtime.collector->resolve;
}

static uint64_t read_head(struct vm *vm, const struct lock_watch *watch) {
    return watch->kind == LOCK_PARKING ? object_get(vm, watch->address, "head") : 0;
}

struct lock_watch progress_start_lock_watch(struct vm *vm, const struct lock *awaited) {
    REQUIRE(vm_is_paused(vm));
    struct lock_watch watch = {.kind = awaited->kind,
                               .klass = awaited->klass,
                               .address = awaited->kind == LOCK_CLASS_INITIALIZATION ? awaited->klass->address
                                          : awaited->kind == LOCK_PARKING            ? awaited->object
                                                                                     : awaited->monitor,
                               .collections = count_collections(vm)};
    watch.may_have_moved = moves_at_any_time(vm, &watch);
    watch.owner = read_owner(vm, &watch);
    watch.head = read_head(vm, &watch);
    return watch;
}

static bool is_moving_objects(struct vm *vm) {
    return vm_get(vm, collected_heap(vm), VM_HEAP_IS_COLLECTING);
}

void progress_update_lock_watch(struct vm *vm, struct lock_watch *watch) {
    bool is_in_heap = watch->kind == LOCK_PARKING;
    target_forget_memory(vm->target);
    uint64_t collections = count_collections(vm);
    if (watch->is_change_sure || (is_in_heap && is_moving_objects(vm)))
        return;
    /* What lies where an object was is no damage to report. */
    struct warnings ignored = {0}, *warnings = vm->warnings;
    vm->warnings = &ignored;
    uint64_t owner = read_owner(vm, watch), head = read_head(vm, watch);
    bool is_gone = is_in_heap && object_klass(vm, watch->address) != watch->klass;
    vm->warnings = warnings;
    warnings_free(&ignored);
    target_forget_memory(vm->target);
    if (is_gone)
        return;
    if (is_in_heap && (is_moving_objects(vm) || count_collections(vm) != collections))
        return;
    if (is_in_heap && collections != watch->collections) {
        watch->may_have_moved = true;
        watch->collections = collections;
        watch->head = head;
        watch->new_heads = 0;
    }
    watch->new_heads += head != watch->head;
    watch->has_had_new_head |= head != watch->head;
    watch->head = head;
    watch->has_changed |=
        owner != watch->owner || watch->new_heads > (moves_at_any_time(vm, watch) ? MOST_MOVES_IN_A_CYCLE : 0);
    watch->is_change_sure = (watch->has_changed && !watch->may_have_moved) || (owner && owner != watch->owner);
}
