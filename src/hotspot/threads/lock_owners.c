/* Finding the owner of each awaited lock, across all threads. */
#include "hotspot/threads/builder.h"
#include "hotspot/threads/monitor.h"

struct awaited {
    struct lock lock;
    uint64_t claim;              /* What the lock itself says: a monitor's owner field, or a Thread object. */
    struct java_thread *claimed; /* The thread that this means. */
    struct java_thread *holder;  /* The thread whose frames hold the monitor. */
    struct awaited *same_claim;
};

struct search {
    struct builder *builder;
    struct map by_object, by_thread_object, by_thread_id;
};

static struct lock *awaited_lock(struct java_thread *thread) {
    return (struct lock *)thread_awaited_lock(thread);
}

static struct java_thread *running_on(struct java_thread *platform) {
    return platform->partner ? platform->partner : platform;
}

static struct java_thread *find_by_address(struct builder *builder, uint64_t address) {
    for (size_t i = 0; i < builder->platform_threads.count; i++) {
        const struct platform_thread *thread = &builder->platform_threads.items[i];
        if (thread->address == address || (address >= thread->stack_low && address < thread->stack_high))
            return &builder->dump->threads.items[i];
    }
    return NULL;
}

static struct java_thread *find_by_lock_stack(struct builder *builder, uint64_t object) {
    for (size_t i = 0; i < builder->platform_threads.count; i++) {
        if (monitor_is_held_by(builder->vm, object, &builder->platform_threads.items[i], 0))
            return running_on(&builder->dump->threads.items[i]);
    }
    return NULL;
}

static void note_awaited(struct search *search, struct lock *lock) {
    struct vm *vm = search->builder->vm;
    if (lock->kind != LOCK_PARKING && !lock->monitor)
        lock->monitor = monitor_of_object(vm, lock->object);
    if (map_get(&search->by_object, lock->object ^ (lock->kind == LOCK_PARKING)))
        return;
    uint64_t claim = lock->kind == LOCK_PARKING
                         ? object_get(vm, lock->object,
                                      "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread")
                     : lock->monitor ? monitor_owner(vm, lock->monitor)
                                     : 0;
    /* A monitor that is lost only seems free. The frames tell who holds it. */
    if (!claim && (lock->kind == LOCK_PARKING || (lock->monitor && !monitor_is_lost(vm, lock->monitor))))
        return;
    struct map *by_claim = lock->kind == LOCK_PARKING ? &search->by_thread_object : &search->by_thread_id;
    struct awaited *awaited = ARENA_NEW(snapshot_arena(vm), struct awaited);
    *awaited = (struct awaited){.lock = *lock, .claim = claim, .same_claim = map_get(by_claim, claim)};
    /* An object can be both a monitor and a park blocker, so the latter's key has its low bit set. */
    map_put(&search->by_object, lock->object ^ (lock->kind == LOCK_PARKING), awaited);
    if (lock->kind == LOCK_PARKING ||
        (monitor_owners_are_thread_ids(vm) && claim && !monitor_owner_is_anonymous(vm, claim)))
        map_put(by_claim, claim, awaited);
}

static void match_thread(struct search *search, struct java_thread *thread) {
    for (struct awaited *each = map_get(&search->by_thread_object, thread->object); each; each = each->same_claim)
        each->claimed = thread;
    for (struct awaited *each = map_get(&search->by_thread_id, thread->id); each; each = each->same_claim)
        each->claimed = thread;
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        struct awaited *awaited =
            thread->locks[i].kind == LOCK_HELD ? map_get(&search->by_object, thread->locks[i].object) : NULL;
        if (awaited)
            awaited->holder = thread;
    }
}

static struct java_thread *decide_owner(struct builder *builder, const struct awaited *awaited) {
    if (awaited->claimed || awaited->lock.kind == LOCK_PARKING)
        return awaited->claimed;
    if (!awaited->claim || monitor_owner_is_anonymous(builder->vm, awaited->claim))
        return awaited->holder ? awaited->holder : find_by_lock_stack(builder, awaited->lock.object);
    /* An address names only the platform thread, though it may be the virtual thread on it that holds the lock. */
    struct java_thread *platform = find_by_address(builder, awaited->claim);
    return platform && platform != awaited->holder ? running_on(platform) : platform;
}

/* Shows a lock under its owner although no frame records it: a synchronizer, or a monitor entered through JNI. */
static void give_lock(struct vm *vm, struct java_thread *owner, const struct lock *awaited) {
    bool is_synchronizer = awaited->kind == LOCK_PARKING;
    uint32_t top = 0, position = 0;
    while (top + 1 < owner->stack->count && owner->stack->frames[top].mode == MODE_NOT_JAVA)
        top++;
    while (position < owner->lock_count && (is_synchronizer || owner->locks[position].frame <= top))
        position++;
    struct lock *locks = owner->locks;
    /* Doubling keeps this linear for a thread that owns very many. */
    if (!(owner->lock_count & (owner->lock_count - 1)) || !owner->has_spare_locks) {
        size_t capacity = UINT64_C(1) << (64 - __builtin_clzll(owner->lock_count | 1));
        owner->locks = arena_allocate(snapshot_arena(vm), capacity, sizeof *locks);
        owner->has_spare_locks = true;
        if (locks)
            memcpy(owner->locks, locks, owner->lock_count * sizeof *locks);
        locks = owner->locks;
    }
    memmove(locks + position + 1, locks + position, (owner->lock_count++ - position) * sizeof *locks);
    locks[position] = (struct lock){.kind = is_synchronizer ? LOCK_OWNED_SYNCHRONIZER : LOCK_HELD,
                                    .frame = is_synchronizer ? UINT32_MAX : top,
                                    .object = awaited->object,
                                    .klass = awaited->klass,
                                    .mirrored = awaited->mirrored};
}

static void set_owner(struct search *search, struct lock *lock) {
    if (lock->kind == LOCK_CLASS_INITIALIZATION) {
        struct java_thread *platform =
            find_by_address(search->builder, vm_get(search->builder->vm, lock->klass->address, VM_KLASS_INIT_THREAD));
        lock->owner = platform ? running_on(platform) : NULL;
        return;
    }
    const struct awaited *awaited = map_get(&search->by_object, lock->object ^ (lock->kind == LOCK_PARKING));
    lock->owner = awaited ? awaited->lock.owner : NULL;
    lock->is_owner_missing = awaited && !lock->owner && lock->kind != LOCK_PARKING && awaited->claim &&
                             !monitor_owner_is_anonymous(search->builder->vm, awaited->claim);
}

void lock_owners_resolve(struct builder *builder) {
    struct search search = {.builder = builder};
    VECTOR_EACH (thread, &builder->dump->threads) {
        struct lock *lock = awaited_lock(thread);
        if (lock && lock->object)
            note_awaited(&search, lock);
    }
    VECTOR_EACH (thread, &builder->dump->threads)
        match_thread(&search, thread);
    MAP_EACH (entry, &search.by_object) {
        struct awaited *awaited = entry->value;
        struct java_thread *owner = awaited->lock.owner = decide_owner(builder, awaited);
        const struct lock *owner_awaits = owner ? awaited_lock(owner) : NULL;
        bool has_just_got_it =
            owner_awaits && owner_awaits->object == awaited->lock.object && awaited->lock.kind != LOCK_PARKING;
        if (owner && owner != awaited->holder && !has_just_got_it)
            give_lock(builder->vm, owner, &awaited->lock);
    }
    VECTOR_EACH (thread, &builder->dump->threads) {
        struct lock *lock = awaited_lock(thread);
        if (lock)
            set_owner(&search, lock);
        /* A thread that has just got a monitor has not yet said so. */
        if (lock && lock->owner == thread && lock->kind != LOCK_PARKING)
            lock->owner = NULL;
    }
    map_free(&search.by_object);
    map_free(&search.by_thread_object);
    map_free(&search.by_thread_id);
}
