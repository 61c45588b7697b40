#include "hotspot/threads/unmounted.h"

#include "base/cstring.h"
#include "base/log.h"
#include "hotspot/threads/monitor.h"

#include <unistd.h>

enum {
    BATCH = 256,
    AGREEING_PASSES = 3,
    MOST_PASSES = 10,
    FEW_THREADS = 256, /* So many can be copied in about two milliseconds. */
    FEW_LOCKS = 1000,
    MOST_COPIES = 12, /* Of one thread that runs after the instant. */
    MOST_NAPS = 50,   /* Between such copies, for all threads together. */
    NAP_MICROSECONDS = 500
};

static bool is_carrier(struct vm *vm, const struct platform_thread *thread) {
    return klass_is_a(object_klass(vm, thread->object), "jdk.internal.misc.CarrierThread");
}

static void list_threads(struct vm *vm, platform_thread_list *out) {
    word_list addresses = {0};
    target_forget_memory(vm->target);
    platform_threads_list_now(vm, &addresses); /* A carrier that this misses counts as new at the instant. */
    VECTOR_EACH (address, &addresses)
        VECTOR_PUSH(out, platform_thread_at(vm, *address));
    VECTOR_FREE(&addresses);
}

static void watch_carriers(struct unmounted *unmounted, platform_thread_list *threads) {
    list_threads(unmounted->vm, threads);
    VECTOR_EACH (thread, threads) {
        if (!is_carrier(unmounted->vm, thread))
            continue;
        struct sleeper *carrier = sleepers_find(unmounted->sleepers, thread->native_id);
        if (carrier && sleeper_look(unmounted->sleepers, carrier))
            VECTOR_PUSH(&unmounted->carriers, *carrier);
        else
            unmounted->may_change = true;
    }
    target_forget_memory(unmounted->vm->target);
}

static bool have_carriers_run(struct unmounted *unmounted) {
    VECTOR_EACH (carrier, &unmounted->carriers)
        unmounted->may_change = unmounted->may_change || !sleeper_has_slept(unmounted->sleepers, carrier);
    return unmounted->may_change;
}

void unmounted_note_thread(struct unmounted *unmounted, const struct platform_thread *thread) {
    if (unmounted->may_change || !is_carrier(unmounted->vm, thread))
        return;
    unmounted->may_change = true;
    VECTOR_EACH (carrier, &unmounted->carriers)
        unmounted->may_change &= carrier->inner_id != thread->native_id;
}

static void note_new_carriers(struct unmounted *unmounted) {
    platform_thread_list threads = {0};
    list_threads(unmounted->vm, &threads);
    VECTOR_EACH (thread, &threads)
        unmounted_note_thread(unmounted, thread);
    VECTOR_FREE(&threads);
}

bool unmounted_may_have_changed(struct unmounted *unmounted) {
    note_new_carriers(unmounted);
    return have_carriers_run(unmounted);
}

static bool has_carrier(struct vm *vm, uint64_t object) {
    return object_get(vm, object, "java.lang.VirtualThread.carrierThread") ||
           object_get(vm, object_get(vm, object, "java.lang.VirtualThread.cont"), "mounted");
}

/* A thread that is being thawed or frozen has only its older frames in the heap, so the youngest tells. */
static bool is_at_rest(struct vm *vm, const struct java_thread *thread) {
    if (thread->problem || has_carrier(vm, thread->object))
        return false;
    if (!thread->stack->count)
        return !object_get(vm, object_get(vm, thread->object, "java.lang.VirtualThread.cont"), "tail");
    const struct location *top = thread->stack->frames[0].location;
    /* Chunks from two times each start with it. So do nested continuations, which the instant then reads. */
    for (size_t i = 1; i < thread->stack->count; i++) {
        if (thread->stack->frames[i].location == top && top->method && string_equals(top->method->name, "yield0"))
            return false;
    }
    return top->method && (method_is(top->method, "jdk.internal.vm.Continuation", "yield0") ||
                           (thread->lock_count && locks_may_block_at(vm, top)));
}

static bool is_same(const struct java_thread *a, const struct java_thread *b) {
    if (a->status != b->status || a->stack != b->stack || a->lock_count != b->lock_count || a->id != b->id)
        return false;
    for (uint32_t i = 0; i < a->lock_count; i++) {
        if (a->locks[i].kind != b->locks[i].kind || a->locks[i].object != b->locks[i].object ||
            a->locks[i].monitor != b->locks[i].monitor)
            return false;
    }
    return true;
}

/* No address is used twice within a reading, so these tell two waits apart that look alike. */
static uint64_t mark_wait(struct vm *vm, uint64_t object) {
    return hash_word(object_get(vm, object_get(vm, object, "java.lang.VirtualThread.cont"), "tail")) +
           object_get(vm, object, "timeoutTask");
}

/* One that has ended has no stack. */
static void read_one(struct unmounted *unmounted, uint64_t object, struct java_thread *out) {
    *out = (struct java_thread){.object = object};
    if (builder_describe_virtual(&unmounted->builder, object, out))
        builder_read_unmounted(&unmounted->builder, out);
}

static void leave_to_instant(struct unmounted *unmounted, struct java_thread *thread) {
    VECTOR_PUSH(&unmounted->restless, thread->object);
    thread->stack = NULL;
}

/*
 * Two passes are too few. The first can have an older chunk from before the thread last ran, and the second the same
 * from after it next runs. But a pass between two others with the same newest chunk lies within that chunk's life.
 */
static void confirm_batch(struct unmounted *unmounted, struct java_thread *threads, size_t count) {
    struct vm *vm = unmounted->vm;
    uint64_t marks[BATCH];
    int agreeing[BATCH];
    for (size_t i = 0; i < count; i++) {
        marks[i] = mark_wait(vm, threads[i].object);
        agreeing[i] = 1;
    }
    for (size_t pass = 1, left = count; left; pass++) {
        target_forget_memory(vm->target);
        map_free(&unmounted->builder.synchronizer_by_queued);
        for (size_t i = 0; i < count; i++) {
            if (agreeing[i] == AGREEING_PASSES)
                continue;
            struct java_thread again;
            read_one(unmounted, threads[i].object, &again);
            uint64_t mark = mark_wait(vm, again.object);
            bool agrees = again.stack && mark == marks[i] && is_same(&threads[i], &again) && is_at_rest(vm, &again);
            agreeing[i] = agrees ? agreeing[i] + 1 : 1;
            threads[i] = again;
            marks[i] = mark;
            /* The instant is exact, so it gets the restless ones for as long as they are few. */
            if (again.stack && !agrees && (unmounted->restless.count < FEW_THREADS / 2 || pass >= MOST_PASSES))
                leave_to_instant(unmounted, &threads[i]);
            if (!threads[i].stack)
                agreeing[i] = AGREEING_PASSES;
            left -= agreeing[i] == AGREEING_PASSES;
        }
    }
}

/* Batches have been taken on trust. A carrier that has not been watched may have run during those. */
static void doubt_if_carrier_is_new(struct unmounted *unmounted) {
    bool may_change = unmounted->may_change;
    unmounted->may_change = false;
    note_new_carriers(unmounted);
    if (unmounted->may_change)
        vm_doubt(unmounted->vm, NEEDS_RETRY, "a carrier has started");
    unmounted->may_change |= may_change;
}

static void read_batch(struct unmounted *unmounted, const uint64_t *objects, size_t count) {
    struct vm *vm = unmounted->vm;
    struct thread_dump *dump = &unmounted->dump;
    size_t first = dump->threads.count;
    bool has_trusted = first && !unmounted->may_change;
    uint64_t usual_scheduler = 0;
    for (size_t i = 0; i < count; i++) {
        read_one(unmounted, objects[i], &dump->threads.items[dump->threads.count]);
        if (!dump->threads.items[dump->threads.count].stack)
            continue;
        dump->threads.count++;
        struct klass *klass = object_klass(vm, objects[i]);
        usual_scheduler = usual_scheduler ?: klass_get_static(vm, klass, "DEFAULT_SCHEDULER");
        unmounted->may_change |=
            !usual_scheduler || object_get_as(vm, objects[i], klass, "scheduler") != usual_scheduler;
    }
    if (!have_carriers_run(unmounted))
        return;
    confirm_batch(unmounted, dump->threads.items + first, dump->threads.count - first);
    if (has_trusted)
        doubt_if_carrier_is_new(unmounted);
}

static void read_all(struct unmounted *unmounted, const word_list *objects) {
    struct thread_dump *dump = &unmounted->dump;
    dump->threads.capacity = objects->count + unmounted->builder.platform_threads.count + FEW_THREADS;
    dump->threads.items = memory_allocate(dump->threads.capacity, sizeof *dump->threads.items);
    for (size_t first = 0; first < objects->count && !unmounted->vm->snapshot.doubt; first += BATCH)
        read_batch(unmounted, objects->items + first, MIN_OF(BATCH, objects->count - first));
    if (unmounted->may_change)
        LOG("carriers ran, and %zu virtual threads did not keep still", unmounted->restless.count);
    else if (dump->threads.count)
        doubt_if_carrier_is_new(unmounted);
}

static bool holds_monitor(const struct java_thread *thread) {
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        if (thread->locks[i].kind == LOCK_HELD)
            return true;
    }
    return false;
}

/* Of very many locks, those that are free now stay so for this reading, which keeps them out of the hold. */
static void leave_out_free_locks(struct unmounted *unmounted) {
    struct vm *vm = unmounted->vm;
    word_list *locks = &unmounted->awaited.synchronizers;
    size_t owned = 0;
    kept_record(vm->target, kept_set_new(vm->target), 0, UINT64_MAX);
    VECTOR_EACH (lock, locks) {
        if (synchronizer_owner(vm, *lock))
            locks->items[owned++] = *lock;
    }
    kept_record(vm->target, NULL, 0, 0);
    locks->count = owned;
}

static void note_locks(struct unmounted *unmounted) {
    struct vm *vm = unmounted->vm;
    VECTOR_EACH (thread, &unmounted->dump.threads) {
        if (!thread->stack || !thread->lock_count)
            continue;
        awaited_locks_add(vm, &unmounted->awaited, thread_awaited_lock(thread));
        if (holds_monitor(thread))
            VECTOR_PUSH(&unmounted->holders, thread->object);
    }
    words_make_set(&unmounted->awaited.synchronizers);
    words_make_set(&unmounted->awaited.monitors);
    words_make_set(&unmounted->awaited.words);
    if (unmounted->awaited.synchronizers.count > FEW_LOCKS)
        leave_out_free_locks(unmounted);
}

static void index_ids(struct unmounted *unmounted) {
    if (unmounted->by_id.count || !monitor_owners_are_thread_ids(unmounted->vm))
        return;
    VECTOR_EACH (thread, &unmounted->dump.threads)
        map_put(&unmounted->by_id, thread->id, thread);
}

void unmounted_read(struct unmounted *unmounted, struct vm *vm, struct sleepers *sleepers) {
    *unmounted = (struct unmounted){.vm = vm, .sleepers = sleepers};
    unmounted->builder = (struct builder){.vm = vm, .dump = &unmounted->dump, .walk.vm = vm};
    virtual_threads_prepare(vm);
    if (!vm->runtime.thread_containers)
        return;
    platform_thread_list *platform = &unmounted->builder.platform_threads;
    watch_carriers(unmounted, platform);
    word_list objects = {0};
    virtual_threads_find_mounted(vm, platform, &objects);
    vm->snapshot.orders_reads = true;
    bool has_untracked = virtual_threads_find_tracked(vm, platform, &objects);
    /* What a page that was cached too early spoils from here on, the further passes find. */
    vm->snapshot.orders_reads = false;
    target_forget_memory(vm->target);
    if (has_untracked) {
        vm_doubt(vm, NEEDS_MOST_HELD, "some virtual threads can only be found by searching the heap");
    } else {
        read_all(unmounted, &objects);
        note_locks(unmounted);
    }
    if (unmounted->may_change)
        index_ids(unmounted);
    VECTOR_FREE(&objects);
}

void unmounted_free(struct unmounted *unmounted) {
    builder_free(&unmounted->builder);
    VECTOR_FREE(&unmounted->dump.threads);
    VECTOR_FREE(&unmounted->carriers);
    VECTOR_FREE(&unmounted->restless);
    VECTOR_FREE(&unmounted->holders);
    VECTOR_FREE(&unmounted->at_instant);
    awaited_locks_free(&unmounted->awaited);
    map_free(&unmounted->by_id);
    map_free(&unmounted->kept_later);
}

static int compare_to_thread(const void *object, const void *thread) {
    return COMPARE(*(const uint64_t *)object, ((const struct java_thread *)thread)->object);
}

struct keeper {
    struct unmounted *unmounted;
    struct kept_set *set;
    struct awaited_locks *locks;
    struct map seen;
};

static void keep_thread(struct keeper *keeper, uint64_t object) {
    struct vm *vm = keeper->unmounted->vm;
    if (map_get(&keeper->seen, object))
        return;
    map_put(&keeper->seen, object, keeper);
    VECTOR_PUSH(&keeper->unmounted->at_instant, object);
    thread_copy_virtual(vm, keeper->set, object);
    awaited_locks_add_of_virtual(vm, keeper->locks, object);
}

/* Only an owner that was seen waiting can close a circle. Of the others, a few are enough. */
static void keep_owner(struct keeper *keeper, uint64_t object) {
    const struct thread_dump *dump = &keeper->unmounted->dump;
    if (!virtual_thread_is(keeper->unmounted->vm, object))
        return;
    const struct java_thread *known =
        bsearch(&object, dump->threads.items, dump->threads.count, sizeof *known, compare_to_thread);
    if (keeper->seen.count < 2 * FEW_THREADS || !known || thread_awaited_lock(known))
        keep_thread(keeper, object);
}

static void keep_owners(struct keeper *keeper) {
    struct unmounted *unmounted = keeper->unmounted;
    struct vm *vm = unmounted->vm;
    const struct awaited_locks *locks = keeper->locks;
    bool has_kept_holders = unmounted->holders.count <= FEW_THREADS;
    for (size_t i = 0; has_kept_holders && i < unmounted->holders.count; i++)
        keep_thread(keeper, unmounted->holders.items[i]);
    /* Both lists grow by what the owners wait for. */
    for (size_t monitors = 0, others = 0; monitors < locks->monitors.count || others < locks->synchronizers.count;) {
        if (others < locks->synchronizers.count) {
            keep_owner(keeper, synchronizer_owner(vm, locks->synchronizers.items[others++]));
            continue;
        }
        uint64_t claim = monitor_owner(vm, locks->monitors.items[monitors++]);
        index_ids(unmounted);
        const struct java_thread *owner = map_get(&unmounted->by_id, claim);
        if (owner)
            keep_owner(keeper, owner->object);
        /* Such an owner is known only by its frames. */
        if (!has_kept_holders && monitor_owner_is_anonymous(vm, claim)) {
            has_kept_holders = true;
            VECTOR_EACH (holder, &unmounted->holders)
                keep_owner(keeper, *holder);
        }
    }
}

void unmounted_keep(struct unmounted *unmounted, struct kept_set *set, struct awaited_locks *locks) {
    struct keeper keeper = {.unmounted = unmounted, .set = set, .locks = locks};
    unmounted->at_instant.count = 0;
    awaited_locks_add_all(locks, &unmounted->awaited);
    if (!unmounted->dump.threads.items || !have_carriers_run(unmounted))
        return;
    VECTOR_EACH (object, &unmounted->restless)
        keep_thread(&keeper, *object);
    keep_owners(&keeper);
    words_make_set(&unmounted->at_instant);
    map_free(&keeper.seen);
}

/* The way to its frames is read before the copy, which is newer. If the thread has run since, that way is stale. */
static bool copy_at_rest(struct vm *vm, uint64_t object) {
    struct kept_set *set = kept_set_new(vm->target);
    uint64_t mark = mark_wait(vm, object);
    thread_copy_virtual(vm, set, object);
    return mark == mark_wait(vm, object) && !has_carrier(vm, object) && kept_set_is_current(vm->target, set);
}

bool unmounted_keep_one(struct unmounted *unmounted, uint64_t object) {
    struct vm *vm = unmounted->vm;
    const word_list *kept = &unmounted->at_instant;
    if (!unmounted->may_change) {
        unmounted->relies_on_sleep = true;
        return true;
    }
    if (kept->count && bsearch(&object, kept->items, kept->count, sizeof object, words_compare_first))
        return true;
    if (map_get(&unmounted->kept_later, object))
        return true;
    for (int copies = 1; !copy_at_rest(vm, object); copies++) {
        if (copies == MOST_COPIES || (copies > 1 && unmounted->naps == MOST_NAPS))
            return false;
        if (copies > 1) {
            unmounted->naps++;
            usleep(NAP_MICROSECONDS);
        }
    }
    map_put(&unmounted->kept_later, object, unmounted);
    return true;
}
