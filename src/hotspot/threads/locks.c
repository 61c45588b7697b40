/* The locks of one thread: what it waits for, and what each of its frames has entered. */
#include "base/cstring.h"
#include "base/loop_guard.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/heap/vm_objects.h"
#include "hotspot/threads/builder.h"
#include "hotspot/threads/monitor.h"

enum {
    MONITORENTER = 0xc2,
    LARGEST_THREAD = 1 << 16
};

static const char LOST_MONITOR[] = "the JVM's record of the monitor that it waits for cannot be read";

struct lock lock_on(struct vm *vm, enum lock_kind kind, size_t frame, uint64_t object) {
    struct lock lock = {.kind = kind, .frame = frame, .klass = object_klass(vm, object)};
    lock.object = lock.klass ? object : 0;
    lock.mirrored = object_mirrored_klass(vm, object);
    return lock;
}

static struct lock *add(struct builder *builder, enum lock_kind kind, uint64_t object) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector without items has no capacity, and so grows
    VECTOR_PUSH(&builder->locks, lock_on(builder->vm, kind, builder->frames.count - 1, object));
    return VECTOR_LAST(&builder->locks);
}

static struct lock *find(struct builder *builder, uint64_t object) {
    VECTOR_EACH (lock, &builder->locks) {
        if (lock->object == object && lock->kind != LOCK_PARKING)
            return lock;
    }
    return NULL;
}

static bool is_being_initialized(struct vm *vm, uint64_t klass) {
    return (int32_t)vm_get(vm, klass, VM_KLASS_LAYOUT_HELPER) >= 0 &&
           (uint8_t)vm_get(vm, klass, VM_KLASS_INIT_STATE) == vm_constant(vm, VM_KLASS_STATE_BEING_INITIALIZED);
}

/*
 * An unmounted thread, and up to JDK 11 any thread, records only that it waits on an int[]. The class's mirror has
 * that, in 11 in a spare field.
 */
static const struct klass *find_class_by_init_lock(struct builder *builder, uint64_t lock) {
    struct vm *vm = builder->vm;
    if (!map_get(&builder->klass_by_init_lock, 0)) {
        word_list all = {0};
        klasses_list(vm, &all);
        VECTOR_EACH (address, &all) {
            struct klass *klass = is_being_initialized(vm, *address) ? klass_at(vm, *address) : NULL;
            uint64_t mirror = klass ? klass_mirror(vm, klass) : 0;
            uint64_t own = object_get(vm, mirror, "<init_lock>") | object_get(vm, mirror, "init_lock") |
                           object_get(vm, mirror, "componentType");
            if (own)
                map_put(&builder->klass_by_init_lock, own, klass);
        }
        map_put(&builder->klass_by_init_lock, 0, builder);
        VECTOR_FREE(&all);
    }
    return map_get(&builder->klass_by_init_lock, lock);
}

/* JavaThread::_class_to_be_initialized is not exported. It is the thread's only pointer to a class that another
 * initializes. */
static const struct klass *find_awaited_class(struct vm *vm, uint64_t thread) {
    uint64_t size = vm_size_of(vm, VM_JAVA_THREAD);
    for (uint64_t offset = vm_size_of(vm, VM_THREAD); offset < MIN_OF(size, LARGEST_THREAD); offset += 8) {
        const struct klass *klass = klass_at(vm, vm_word(vm, thread + offset));
        if (klass && is_being_initialized(vm, klass->address) &&
            vm_get(vm, klass->address, VM_KLASS_INIT_THREAD) != thread)
            return klass;
    }
    return NULL;
}

static bool is_object_wait(const struct method *method) {
    return method->access & ACC_NATIVE && string_starts_with(method->name, "wait") && !method->holder->super;
}

void locks_add_awaited(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits,
                       size_t index) {
    struct vm *vm = builder->vm;
    const struct frame *frame = &builder->walk.frames.items[index];
    if (thread->status == STATUS_CARRYING)
        return;
    if (is_object_wait(VECTOR_LAST(&builder->frames)->location->method)) {
        uint64_t object = monitor_object(vm, waits->waiting_monitor);
        if (!object && frame->location)
            object = frame_object_in_slot(vm, frame,
                                          frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->locals), false)
                         .object;
        add(builder, thread->status == STATUS_BLOCKED ? LOCK_REENTERING : LOCK_WAITING, object)->monitor =
            waits->waiting_monitor;
    } else if (thread->status == STATUS_PARKED || thread->status == STATUS_PARKED_TIMED) {
        uint64_t blocker = object_get(vm, thread->object, "java.lang.Thread.parkBlocker");
        if (blocker)
            add(builder, LOCK_PARKING, blocker);
        struct vm_objects objects = vm_objects_of(vm);
        uint64_t lock = thread_find_lock_behind_condition(&objects.objects, &builder->synchronizer_by_queued, blocker,
                                                          thread->object);
        if (lock)
            add(builder, LOCK_PARKING, lock);
    } else if (waits->runs_on && thread->status == STATUS_RUNNABLE &&
               vm_get(vm, waits->runs_on->address, VM_THREAD_STATE) == vm_constant(vm, VM_STATE_BLOCKED)) {
        uint64_t init_lock = monitor_object(vm, waits->waiting_monitor);
        const struct klass *klass = vm->runtime.has.awaited_class ? find_awaited_class(vm, waits->runs_on->address)
                                    : init_lock                   ? find_class_by_init_lock(builder, init_lock)
                                                                  : NULL;
        if (klass)
            add(builder, LOCK_CLASS_INITIALIZATION, 0)->klass = klass;
    } else if (!waits->runs_on && thread->status == STATUS_IN_WAIT) {
        /* From JDK 26, a virtual thread unmounts to wait for a class, as if the bytecode had called Object.wait(). */
        uint64_t init_lock = monitor_object(vm, waits->waiting_monitor);
        const struct klass *klass = init_lock ? find_class_by_init_lock(builder, init_lock) : NULL;
        if (klass)
            add(builder, LOCK_CLASS_INITIALIZATION, 0)->klass = klass;
    }
}

static bool is_at_lock_entry(struct vm *vm, const struct location *location) {
    return (location->bci == 0 && location->method->access & ACC_SYNCHRONIZED) ||
           target_number(vm->target, method_record(location->method)->code + location->bci, 1) == MONITORENTER;
}

bool locks_may_block_at(struct vm *vm, const struct location *location) {
    /* The interpreter steps past the bytecode before it waits. */
    return is_object_wait(location->method) || is_at_lock_entry(vm, location) ||
           (location->bci > 0 &&
            target_number(vm->target, method_record(location->method)->code + location->bci - 1, 1) == MONITORENTER);
}

/* Where a reference can mean two objects, the right one is locked, or is the one that the thread waits for. */
static uint64_t choose(struct builder *builder, const struct java_thread *thread, const struct thread_waits *waits,
                       struct frame_object owner) {
    struct vm *vm = builder->vm;
    if (!owner.other)
        return owner.object;
    const struct platform_thread *platform = waits->runs_on;
    bool is_other = find(builder, owner.other) || monitor_object(vm, waits->entering_monitor) == owner.other ||
                    (platform ? monitor_is_held_by(vm, owner.other, platform, thread->id) &&
                                    !monitor_is_held_by(vm, owner.object, platform, thread->id)
                              : (vm_word(vm, owner.object) & MARK_LOCK_BITS) == MARK_UNLOCKED);
    return is_other ? owner.other : owner.object;
}

/* A monitor that is lost no longer names its object, but the object still names the monitor. */
static bool is_entering(struct vm *vm, struct java_thread *thread, uint64_t monitor, uint64_t object) {
    if (!monitor_is_lost(vm, monitor))
        return monitor_object(vm, monitor) == object;
    /* Where monitors are in a table, the object says just that it has one. */
    uint64_t own = monitor_of_object(vm, object);
    if (own ? own != monitor : (vm_word(vm, object) & MARK_LOCK_BITS) != MARK_MONITOR)
        return false;
    thread->problem = thread->problem ? thread->problem : LOST_MONITOR;
    return true;
}

void locks_add_frame(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits,
                     size_t index, size_t scope, bool is_top) {
    struct vm *vm = builder->vm;
    const struct stack_frame *shown = VECTOR_LAST(&builder->frames);
    bool is_whole = frame_monitors(&builder->walk, index, scope, &builder->monitors);
    VECTOR_EACH (monitor, &builder->monitors) {
        uint64_t object = choose(builder, thread, waits, monitor->owner);
        if (monitor->is_eliminated) {
            if (shown->is_approximate)
                continue;
            struct lock *lock = add(builder, LOCK_ELIMINATED, object);
            lock->klass = object ? lock->klass : monitor->replaced_klass;
            continue;
        }
        const struct lock *awaited = builder->locks.count ? builder->locks.items : NULL;
        bool is_in_wait =
            awaited && awaited->object == object && (awaited->kind == LOCK_WAITING || awaited->kind == LOCK_REENTERING);
        enum lock_kind kind = is_in_wait ? LOCK_RELEASED_BY_WAIT : LOCK_HELD;
        if (is_top && !is_in_wait && object && is_entering(vm, thread, waits->entering_monitor, object)) {
            kind = LOCK_ENTERING;
        } else if (waits->runs_on && (shown->is_approximate || (is_top && is_at_lock_entry(vm, shown->location))) &&
                   !is_in_wait && !monitor_is_held_by(vm, object, waits->runs_on, thread->id)) {
            /* Between safepoints the frame's record may be for a neighbouring instruction. */
            if (shown->is_approximate)
                continue;
            kind = LOCK_ENTERING;
        }
        struct lock *lock = add(builder, kind, object);
        lock->monitor = kind == LOCK_ENTERING ? waits->entering_monitor : 0;
        is_whole &= lock->object != 0;
        is_top = false;
    }
    if (!is_whole && !shown->is_approximate && !thread->problem)
        thread->problem = "some of its locks cannot be read";
}

/* Puts a lock that belongs to no frame's record under the top Java frame. */
static struct lock *add_at_top(struct builder *builder, enum lock_kind kind, uint64_t object) {
    size_t top = 0, position = 0;
    while (top + 1 < builder->frames.count && builder->frames.items[top].mode == MODE_NOT_JAVA)
        top++;
    while (position < builder->locks.count && builder->locks.items[position].frame <= top)
        position++;
    VECTOR_PUSH(&builder->locks, {0});
    struct lock *lock = &builder->locks.items[position];
    memmove(lock + 1, lock, (builder->locks.count - 1 - position) * sizeof *lock);
    *lock = lock_on(builder->vm, kind, top, object);
    return lock;
}

void locks_finish(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits) {
    struct vm *vm = builder->vm;
    uint64_t entering = monitor_object(vm, waits->entering_monitor);
    if (entering && thread->status == STATUS_BLOCKED && !find(builder, entering))
        add_at_top(builder, LOCK_ENTERING, entering)->monitor = waits->entering_monitor; /* Through JNI. */
    /* Earlier, a thread can also be entering one of JVMTI's raw monitors, which have no object. */
    if (!thread->problem && (monitor_is_lost(vm, waits->waiting_monitor) ||
                             (vm->runtime.has.raw_monitors_apart && monitor_is_lost(vm, waits->entering_monitor))))
        thread->problem = LOST_MONITOR;

    /* The lock stack is exact at any instruction, so it fills in what an approximate frame has lost. */
    word_list held = {0};
    if (waits->runs_on && !thread->partner && builder->walk.frames.count &&
        builder->walk.frames.items[0].is_approximate)
        lock_stack_read(vm, waits->runs_on, &held);
    VECTOR_EACH (object, &held) {
        if (!find(builder, *object) && monitor_is_held_by(vm, *object, waits->runs_on, thread->id))
            add_at_top(builder, LOCK_HELD, *object);
    }
    VECTOR_FREE(&held);

    thread->lock_count = builder->locks.count;
    if (thread->lock_count)
        thread->locks =
            arena_copy(snapshot_arena(vm), builder->locks.items, builder->locks.count * sizeof(struct lock));
}
