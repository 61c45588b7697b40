#include "hotspot/threads/instant.h"

#include "base/clock.h"
#include "base/log.h"
#include "hotspot/runtime/calm.h"
#include "hotspot/threads/monitor.h"
#include "hotspot/threads/unmounted.h"
#include "target/unwind.h"

enum {
    CHECKS_BEFORE_HOLD = 2,
    MOST_ROUNDS = 40,
    COPIES_OF_A_SLEEPER = 2, /* One that wakes more often than that is held. */
    COPIES_OF_A_FRAGILE_SLEEPER = 8,
    DEEPEST_NATIVE_STACK = 1000
};

struct member {
    struct platform_thread thread; /* Its address is 0 if it runs no Java code. */
    struct sleeper *sleeper;       /* NULL if the kernel knows no such thread. */
    enum {
        UNSEEN,
        COPIED,
        TO_HOLD,
        HELD,
    } state;
    int looks;
    struct kept_set *copy;
    struct awaited_locks awaited;
};

typedef VECTOR(struct member *) member_list;

struct instant {
    struct vm *vm;
    struct instant_options options;
    struct sleepers sleepers;
    struct unmounted unmounted;
    struct builder builder;
    struct arena arena;
    member_list all, members; /* All that ever were, and those that are. */
    struct map by_address, by_sleeper;
    word_list addresses;
    uint64_t newest, count; /* Of a linked list of threads, when it was last read. */
    bool is_list_whole, is_holding, is_taken;
    struct kept_set *shared;
};

static struct member *find_member(struct instant *instant, struct map *index, uint64_t key) {
    struct member *member = map_get(index, key);
    if (!member) {
        map_put(index, key, member = ARENA_NEW(&instant->arena, struct member));
        VECTOR_PUSH(&instant->all, member);
    }
    return member;
}

static void forget(struct member *member) {
    kept_set_drop(member->copy);
    member->copy = NULL;
    awaited_locks_free(&member->awaited);
}

/* A linked list takes a read for each thread. Threads join it at its start, so that and the count tell of a change. */
static bool is_linked_list_same(struct instant *instant) {
    struct vm *vm = instant->vm;
    if (vm_has(vm, VM_THREADS) || !vm_has(vm, VM_THREAD_COUNT))
        return false;
    uint64_t newest = vm_static(vm, VM_NEWEST_THREAD), count = vm_static(vm, VM_THREAD_COUNT);
    bool is_same = newest == instant->newest && count == instant->count && count == instant->addresses.count;
    instant->newest = newest;
    instant->count = count;
    return is_same;
}

/* Returns whether the list has changed. */
static bool list_java_threads(struct instant *instant) {
    struct vm *vm = instant->vm;
    target_forget_memory(vm->target);
    if (is_linked_list_same(instant))
        return false;
    word_list now = {0}, before = instant->addresses;
    instant->is_list_whole = platform_threads_list_now(vm, &now);
    bool has_changed =
        now.count != before.count || (now.count && memcmp(now.items, before.items, now.count * sizeof *now.items) != 0);
    instant->addresses = now;
    VECTOR_FREE(&before);
    return has_changed;
}

static void identify(struct instant *instant, struct member *member) {
    member->thread = platform_thread_at(instant->vm, member->thread.address);
    member->sleeper = sleepers_find(&instant->sleepers, member->thread.native_id);
}

static bool list_members(struct instant *instant) {
    bool has_changed = list_java_threads(instant);
    size_t known = instant->sleepers.all.count;
    bool takes_all = instant->options.native_frames || instant->options.holds_most;
    if (takes_all)
        sleepers_list(&instant->sleepers);
    if (!has_changed && known == instant->sleepers.all.count && instant->members.count)
        return false;
    struct map listed = {0}, taken = {0};
    instant->members.count = 0;
    VECTOR_EACH (address, &instant->addresses) {
        struct member *member = find_member(instant, &instant->by_address, *address);
        member->thread.address = *address;
        if (member->state == UNSEEN)
            identify(instant, member);
        map_put(&taken, (uintptr_t)member->sleeper, member);
        VECTOR_PUSH(&instant->members, member);
    }
    for (size_t i = 0; takes_all && i < instant->sleepers.all.count; i++) {
        struct sleeper *sleeper = instant->sleepers.all.items[i];
        if (map_get(&taken, (uintptr_t)sleeper))
            continue;
        VECTOR_PUSH(&instant->members, find_member(instant, &instant->by_sleeper, (uintptr_t)sleeper));
        (*VECTOR_LAST(&instant->members))->sleeper = sleeper;
    }
    VECTOR_EACH (member, &instant->members)
        map_put(&listed, (uintptr_t)*member, *member);
    /* Another thread may come to lie at the address of one that has gone. */
    VECTOR_EACH (member, &instant->all) {
        if (map_get(&listed, (uintptr_t)*member))
            continue;
        forget(*member);
        **member = (struct member){0};
    }
    map_free(&listed);
    map_free(&taken);
    return true;
}

static bool unwinds(struct vm *vm, struct registers registers) {
    enum unwind_result result = UNWIND_CALLER;
    for (int depth = 0; result == UNWIND_CALLER && !code_cache_holds(vm, registers.pc); depth++)
        result = depth < DEEPEST_NATIVE_STACK ? unwind_step(vm->target, &registers) : UNWIND_FAILED;
    return result != UNWIND_FAILED;
}

static void copy(struct instant *instant, struct member *member) {
    struct vm *vm = instant->vm;
    forget(member);
    member->copy = kept_set_new(vm->target);
    if (member->thread.address) {
        thread_copy(vm, member->copy, &member->thread);
        awaited_locks_add_of_thread(vm, &member->awaited, &member->thread);
        if (instant->options.reads_unmounted)
            unmounted_note_thread(&instant->unmounted, &member->thread);
    } else if (instant->options.native_frames && member->thread.target_id) {
        /* Where its stack ends is not known, so this keeps what the unwinding reads. */
        kept_record(vm->target, member->copy, 0, UINT64_MAX);
        unwinds(vm, member->thread.registers);
        kept_record(vm->target, NULL, 0, 0);
    }
}

static void set_registers(struct member *member, const struct os_thread *thread) {
    member->thread.target_id = thread && thread->has_registers ? thread->id : 0;
    member->thread.registers = thread ? thread->registers : (struct registers){0};
}

/* Only the frames of such a thread tell which locks it is at, and whether it has them is written in their objects. */
static bool is_in_motion(struct vm *vm, const struct platform_thread *thread) {
    return thread->address &&
           (platform_thread_is_running(vm, thread) ||
            (thread_field(vm, thread->object, "java.lang.Thread.threadStatus", "threadStatus") == STATUS_BLOCKED &&
             !vm_get(vm, thread->address, VM_THREAD_CURRENT_PENDING_MONITOR) &&
             !vm_get(vm, thread->address, VM_THREAD_CURRENT_WAITING_MONITOR)));
}

static bool must_be_held(struct instant *instant, const struct member *member) {
    struct vm *vm = instant->vm;
    const struct sleeper *sleeper = member->sleeper;
    if (!sleeper || sleeper->has_ended)
        return false;
    if (!sleeper->is_asleep || is_in_motion(vm, &member->thread))
        return true;
    /* A wait that has only just begun loses nothing by starting anew, where the CPU lets us do that. */
    if (sleeper->would_notice_stop)
        return member->looks > (vm->target->arch->restart_call ? COPIES_OF_A_SLEEPER : COPIES_OF_A_FRAGILE_SLEEPER);
    return instant->options.holds_most || member->looks > COPIES_OF_A_SLEEPER ||
           (instant->is_holding && member->looks > 1) ||
           (instant->options.native_frames && !unwinds(vm, member->thread.registers));
}

static bool has_stayed(const struct instant *instant, const struct member *member) {
    /* One that was to be held for running may have gone to sleep for good. */
    return member->state == HELD ||
           (member->state != UNSEEN &&
            (!member->sleeper || member->sleeper->has_ended || sleeper_has_slept(&instant->sleepers, member->sleeper)));
}

/* Checks every thread, and copies anew or marks for the hold those that have run. Returns whether all were still. */
static bool check(struct instant *instant) {
    struct vm *vm = instant->vm;
    member_list moved = {0};
    bool is_still = !list_members(instant);
    VECTOR_EACH (member, &instant->members) {
        if (!has_stayed(instant, *member))
            VECTOR_PUSH(&moved, *member);
    }
    sleeper_list due = {0};
    VECTOR_EACH (each, &moved) {
        (*each)->looks++;
        if ((*each)->sleeper)
            VECTOR_PUSH(&due, (*each)->sleeper);
    }
    sleepers_look(&instant->sleepers, &due);
    VECTOR_FREE(&due);
    target_forget_memory(vm->target);
    VECTOR_EACH (each, &moved) {
        struct member *member = *each;
        struct sleeper *sleeper = member->sleeper;
        forget(member);
        if (member->thread.address)
            identify(instant, member);
        if (member->sleeper != sleeper) {
            member->state = UNSEEN;
            continue;
        }
        struct os_thread seen = sleeper ? sleeper_describe(&instant->sleepers, sleeper) : (struct os_thread){0};
        set_registers(member, &seen);
        member->state = must_be_held(instant, member) ? TO_HOLD : COPIED;
        if (member->state == COPIED)
            copy(instant, member);
    }
    is_still &= !moved.count;
    VECTOR_FREE(&moved);
    return is_still;
}

/* Appends those that are newly held. */
static struct error *hold(struct instant *instant, member_list *out) {
    struct target *target = instant->vm->target;
    word_list ids = {0};
    struct map held = {0};
    VECTOR_EACH (thread, &target->threads)
        map_put(&held, thread->id, thread);
    VECTOR_EACH (member, &instant->members) {
        if ((*member)->state != TO_HOLD)
            continue;
        if (!map_get(&held, (*member)->sleeper->id))
            VECTOR_PUSH(&ids, (*member)->sleeper->id);
        VECTOR_PUSH(out, *member);
    }
    VECTOR_REVERSE(&ids); /* The VM's own threads come last in the list, and could start a collection. */
    struct error *error = ids.count ? target_hold(target, &ids) : NULL;
    instant->is_holding |= ids.count != 0;
    map_free(&held);
    VECTOR_EACH (thread, &target->threads)
        map_put(&held, thread->id, thread);
    VECTOR_EACH (each, out) {
        struct member *member = *each;
        struct sleeper *sleeper = member->sleeper;
        if (member->thread.address)
            identify(instant, member);
        member->state = member->sleeper == sleeper ? HELD : UNSEEN;
        set_registers(member, map_get(&held, sleeper->id));
    }
    map_free(&held);
    VECTOR_FREE(&ids);
    return error;
}

static void decode(struct instant *instant, struct member *member, struct awaited_locks *locks) {
    struct java_thread thread = {.status = STATUS_RUNNABLE};
    builder_read_alone(&instant->builder, &member->thread, &thread);
    awaited_locks_add(instant->vm, locks, thread_awaited_lock(&thread));
}

/* A first and very short hold, so that the classes and the code of these threads are decoded outside the real one. */
static struct error *rehearse(struct instant *instant) {
    struct vm *vm = instant->vm;
    member_list held = {0};
    struct awaited_locks locks = {0};
    struct error *error = hold(instant, &held);
    for (size_t i = 0; !error && i < held.count; i++)
        copy(instant, held.items[i]);
    error = error_first(target_release(vm->target), error);
    instant->is_holding = false;
    vm->target->threads.count = 0;
    if (held.count && !error)
        kept_show(vm->target, true);
    VECTOR_EACH (each, &held) {
        if (!error && (*each)->thread.address)
            decode(instant, *each, &locks);
        forget(*each);
        (*each)->state = (*each)->state == HELD ? TO_HOLD : UNSEEN;
    }
    if (held.count && !error)
        kept_show(vm->target, false);
    awaited_locks_free(&locks);
    VECTOR_FREE(&held);
    return error;
}

static void keep_shared(struct instant *instant) {
    struct vm *vm = instant->vm;
    struct awaited_locks locks = {0};
    word_list words = {0};
    kept_set_drop(instant->shared);
    instant->shared = kept_set_new(vm->target);
    monitors_forget(vm);
    kept_record(vm->target, instant->shared, 0, UINT64_MAX);
    VECTOR_EACH (each, &instant->members) {
        struct member *member = *each;
        awaited_locks_add_all(&locks, &member->awaited);
        if (member->state == HELD && !instant->options.holds_most && is_in_motion(vm, &member->thread))
            decode(instant, member, &locks);
    }
    kept_record(vm->target, NULL, 0, 0);
    words_make_set(&locks.monitors);
    words_make_set(&locks.synchronizers);
    if (instant->options.reads_unmounted)
        unmounted_keep(&instant->unmounted, instant->shared, &locks);
    awaited_locks_list_words(vm, &locks, &words);
    words_keep(vm, instant->shared, &words);
    VECTOR_FREE(&words);
    awaited_locks_free(&locks);
}

static struct error *hold_and_copy(struct instant *instant, double nudging_deadline) {
    struct vm *vm = instant->vm;
    member_list held = {0};
    struct error *error = hold(instant, &held);
    if (!error) {
        vm_refresh(vm);
        VECTOR_EACH (member, &held) {
            if ((*member)->thread.address)
                platform_thread_settle(&(*member)->thread, &instant->builder.walk, nudging_deadline);
        }
        for (size_t i = 0; !instant->options.holds_most && i < held.count; i++)
            copy(instant, held.items[i]);
        keep_shared(instant);
    }
    VECTOR_FREE(&held);
    return error;
}

/* Those that run no Java code are no part of the instant. Where their stacks lie tells what they are. */
static void list_unstopped(struct instant *instant) {
    struct target *target = instant->vm->target;
    struct map held = {0};
    VECTOR_EACH (thread, &target->threads)
        map_put(&held, thread->id, instant);
    sleepers_list(&instant->sleepers);
    VECTOR_EACH (each, &instant->sleepers.all) {
        struct sleeper *sleeper = *each;
        if (map_get(&held, sleeper->id))
            continue;
        if (!sleeper->turns && !instant->options.native_frames)
            sleeper_look(&instant->sleepers, sleeper);
        if (!sleeper->has_ended && (sleeper->is_asleep || !instant->options.native_frames))
            VECTOR_PUSH(&target->threads, sleeper_describe(&instant->sleepers, sleeper));
    }
    map_free(&held);
}

static struct error *reach(struct instant *instant) {
    struct vm *vm = instant->vm;
    TRY(target_prepare_holds(vm->target));
    if (instant->options.reads_unmounted)
        unmounted_read(&instant->unmounted, vm, &instant->sleepers);
    if (vm->snapshot.doubt)
        return NULL;
    /* What is read of threads that run, or of their list, may make no sense, and is read again. */
    struct warnings_mark mark = warnings_mark(vm->warnings);
    for (int i = 0; i < CHECKS_BEFORE_HOLD && !check(instant);)
        i++;
    if (instant->options.holds_most) {
        vm_await_end_of_collection(vm, instant->options.collection_deadline);
    } else {
        TRY(rehearse(instant));
        check(instant);
    }
    double nudging_deadline = clock_seconds() + NUDGING_SECONDS;
    int rounds = 0;
    while (!instant->is_taken && rounds++ < MOST_ROUNDS) {
        warnings_go_back(vm->warnings, mark);
        TRY(hold_and_copy(instant, nudging_deadline));
        if (instant->options.while_still)
            instant->options.while_still(instant->options.context);
        instant->is_taken = check(instant);
    }
    vm->target->time = time(NULL);
    if (!instant->options.holds_most)
        TRY(target_release(vm->target));
    LOG("%zu of %zu threads were held, in %d rounds; all holds so far took %.1f ms", vm->target->threads.count,
        instant->members.count, rounds, vm->target->paused_seconds * 1e3);
    return NULL;
}

struct error *instant_take(struct vm *vm, struct instant_options options) {
    REQUIRE(vm->snapshot.is_running && !vm->snapshot.instant);
    struct instant *instant = vm->snapshot.instant = memory_allocate(1, sizeof *instant);
    *instant = (struct instant){.vm = vm, .options = options, .builder = {.vm = vm, .walk.vm = vm}};
    vm->target->threads.count = 0;
    if (!sleepers_open(&instant->sleepers, vm->target)) {
        vm_doubt(vm, NEEDS_PAUSE, "the kernel does not tell which threads sleep");
        return NULL;
    }
    /* While threads keep still nothing new is made, and what is copied of the others is checked. */
    vm->snapshot.orders_reads = false;
    struct error *error = reach(instant);
    vm->snapshot.orders_reads = true;
    if (error || vm->snapshot.doubt)
        return error;
    if (!instant->is_taken || !instant->is_list_whole)
        vm_doubt(vm, options.holds_most ? NEEDS_PAUSE : NEEDS_RETRY, "the threads did not come to rest");
    vm->snapshot.is_collecting = options.holds_most && calm_is_collecting(vm);
    if (vm->snapshot.is_collecting && clock_seconds() < options.collection_deadline)
        vm_doubt(vm, NEEDS_RETRY, "a collection had begun");
    vm->snapshot.threads_are_settled = true;
    list_unstopped(instant);
    kept_show(vm->target, true);
    return NULL;
}

void instant_end(struct vm *vm) {
    struct instant *instant = vm->snapshot.instant;
    if (!instant)
        return;
    if (instant->is_taken)
        kept_show(vm->target, false);
    if (instant->unmounted.relies_on_sleep && unmounted_may_have_changed(&instant->unmounted))
        vm_doubt(vm, NEEDS_RETRY, "virtual threads began to run while their frames were read");
    VECTOR_EACH (member, &instant->all)
        forget(*member);
    unmounted_free(&instant->unmounted);
    builder_free(&instant->builder);
    sleepers_close(&instant->sleepers);
    VECTOR_FREE(&instant->all);
    VECTOR_FREE(&instant->members);
    VECTOR_FREE(&instant->addresses);
    map_free(&instant->by_address);
    map_free(&instant->by_sleeper);
    arena_free(&instant->arena);
    free(instant);
    vm->snapshot.instant = NULL;
    kept_close(vm->target);
}

const word_list *instant_threads(const struct vm *vm) {
    const struct instant *instant = vm->snapshot.instant;
    return instant && instant->is_taken ? &instant->addresses : NULL;
}

struct unmounted *instant_unmounted(const struct vm *vm) {
    struct instant *instant = vm->snapshot.instant;
    return instant && instant->is_taken && instant->options.reads_unmounted ? &instant->unmounted : NULL;
}
