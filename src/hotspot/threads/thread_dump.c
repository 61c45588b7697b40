#include "hotspot/threads/thread_dump.h"

#include "hotspot/heap/census.h"
#include "hotspot/threads/builder.h"
#include "hotspot/threads/instant.h"
#include "hotspot/threads/monitor.h"
#include "hotspot/threads/thread_frames.h"
#include "hotspot/threads/unmounted.h"

enum {
    DEEPEST_NESTING = 1000
};

uint64_t thread_field(struct vm *vm, uint64_t object, const char *own, const char *in_holder) {
    uint64_t holder = object_get(vm, object, "java.lang.Thread.holder");
    return holder ? object_get(vm, holder, in_holder) : object_get(vm, object, own);
}

static struct java_thread describe_platform_thread(struct vm *vm, const struct platform_thread *platform) {
    uint64_t object = platform->object;
    bool shares_ids = vm->target->is_live && vm->target->inner_id == vm->target->process_id;
    struct java_thread thread = {
        .kind = THREAD_PLATFORM,
        .name = object_string(vm, object_get(vm, object, "java.lang.Thread.name")),
        .id = (int64_t)object_get(vm, object, "java.lang.Thread.tid"),
        .object = object,
        .address = platform->address,
        .last_java_sp = vm_get(vm, platform->address + vm_offset(vm, VM_THREAD_ANCHOR), VM_ANCHOR_LAST_JAVA_SP),
        .native_id = platform->native_id,
        .target_id = platform->target_id || !shares_ids ? platform->target_id : platform->native_id,
        .status = thread_field(vm, object, "java.lang.Thread.threadStatus", "threadStatus"),
        .priority = thread_field(vm, object, "java.lang.Thread.priority", "priority"),
        .is_daemon = thread_field(vm, object, "java.lang.Thread.daemon", "daemon"),
        .os_state =
            target_number(vm->target, os_thread_of(vm, platform->address) + vm->runtime.unexported.os_thread_state, 4),
    };
    if (object && !klass_is_a(object_klass(vm, object), "java.lang.Thread")) {
        thread.object = 0;
        thread.status = STATUS_UNKNOWN;
        thread.problem = "its Thread object cannot be read";
    }
    if (!thread.name && platform->target_id)
        thread.name = target_thread_name(vm->target, platform->target_id, snapshot_arena(vm));
    if (!thread.name)
        thread.name = "<no name>";
    return thread;
}

/* Containers hold platform threads too, and for a moment virtual ones that have not started or have ended. */
bool builder_describe_virtual(struct builder *builder, uint64_t object, struct java_thread *out) {
    struct vm *vm = builder->vm;
    struct klass *klass = object_klass(vm, object);
    if (!klass)
        warn_partial(vm->warnings, "some virtual threads are left out: their objects cannot be read");
    if (!klass || !klass_field(vm, klass, "java.lang.VirtualThread.cont"))
        return false;
    enum thread_status status = virtual_thread_status(vm, &builder->states, object, klass);
    if (status == STATUS_NEW || status == STATUS_TERMINATED)
        return false;
    /* Most share the empty name. */
    uint64_t name = object_get_as(vm, object, klass, "java.lang.Thread.name");
    if (name != builder->last_name_object || !builder->last_name)
        builder->last_name = object_string(vm, builder->last_name_object = name);
    *out = (struct java_thread){.kind = THREAD_VIRTUAL,
                                .name = builder->last_name ?: "",
                                .id = (int64_t)object_get_as(vm, object, klass, "java.lang.Thread.tid"),
                                .object = object,
                                .status = status,
                                .priority = 5,
                                .is_daemon = true};
    return true;
}

static uint64_t continuation_of(struct vm *vm, const struct java_thread *thread) {
    return object_get(vm, thread->object, "java.lang.VirtualThread.cont");
}

void builder_read_unmounted(struct builder *builder, struct java_thread *thread) {
    struct vm *vm = builder->vm;
    struct frame_walk *walk = &builder->walk;
    thread->problem = frame_walk_unmounted(walk, thread->object);
    if (thread->status == STATUS_CARRYING)
        thread->status = STATUS_RUNNABLE;
    uint64_t waiter = object_get(vm, thread->object, "java.lang.VirtualThread.objectWaiter");
    uint64_t monitor = waiter ? vm_word(vm, waiter + OBJECT_WAITER_MONITOR) : 0;
    /* A thread that has a carrier again may have just freed its waiter. */
    bool is_lost = waiter && !thread->partner && (!monitor || monitor_is_lost(vm, monitor));
    if (is_lost && !monitor && !thread->problem)
        thread->problem = "the JVM's record of its wait for a monitor cannot be read";
    if (monitor && !is_lost && !object_klass(vm, monitor_object(vm, monitor)))
        monitor = 0;
    builder_set_stack(builder, thread, &(struct thread_waits){NULL, monitor, monitor}, 0, walk->frames.count);
}

static struct java_thread *find_mounted(struct builder *builder, const struct map *by_continuation) {
    return builder->walk.virtual_entry ? map_get(by_continuation, builder->walk.virtual_continuation) : NULL;
}

static struct thread_waits waits_of(struct vm *vm, const struct platform_thread *platform) {
    return (struct thread_waits){platform, vm_get(vm, platform->address, VM_THREAD_CURRENT_PENDING_MONITOR),
                                 vm_get(vm, platform->address, VM_THREAD_CURRENT_WAITING_MONITOR)};
}

void builder_read_alone(struct builder *builder, const struct platform_thread *platform, struct java_thread *thread) {
    struct vm *vm = builder->vm;
    struct thread_waits waits = waits_of(vm, platform);
    thread->object = virtual_thread_on(vm, platform) ?: platform->object;
    thread->id = (int64_t)object_get(vm, thread->object, "java.lang.Thread.tid");
    platform_thread_walk(platform, &builder->walk);
    builder_set_stack(builder, thread, &waits, 0, builder->walk.frames.count);
}

static void read_platform(struct builder *builder, size_t index, const struct map *by_continuation) {
    struct vm *vm = builder->vm;
    struct frame_walk *walk = &builder->walk;
    struct platform_thread *platform = &builder->platform_threads.items[index];
    struct java_thread *thread = &builder->dump->threads.items[index];
    bool has_faulted = platform->target_id && platform->target_id == builder->options.fault.thread;
    if (has_faulted)
        platform->registers = builder->options.fault.registers;
    builder->shows_native_frames = builder->options.native_frames || has_faulted;
    platform_thread_walk(platform, walk);
    struct thread_waits waits = waits_of(vm, platform);
    size_t first = 0;
    struct java_thread *mounted = find_mounted(builder, by_continuation);
    if (mounted && !mounted->partner) {
        const struct frame *frames = walk->frames.items;
        while (first < walk->frames.count &&
               (frames[first].chunk ||
                (frames[first].sp < walk->virtual_entry && frames[first].unextended_sp != walk->virtual_entry)))
            first++;
        if (mounted->status == STATUS_CARRYING)
            mounted->status = thread->status;
        mounted->partner = thread;
        mounted->native_id = thread->native_id;
        mounted->problem = walk->problem;
        thread->partner = mounted;
        thread->status = STATUS_CARRYING;
        if (first)
            builder_set_stack(builder, mounted, &waits, 0, first);
        waits = (struct thread_waits){0};
        first += first < walk->frames.count && frames[first].site->kind == CODE_CONTINUATION_ENTRY;
    }
    /* A carrier's own frames are whole if the walk got down to them. */
    if (!thread->problem && (!thread->partner || first == walk->frames.count))
        thread->problem = walk->problem;
    builder_set_stack(builder, thread, &waits, first, walk->frames.count);
    builder->shows_native_frames = builder->options.native_frames;
    if (has_faulted)
        builder->dump->faulted = thread->partner && first ? thread->partner : thread;
}

static void read_stacks(struct builder *builder) {
    struct vm *vm = builder->vm;
    size_t platform_count = builder->platform_threads.count;
    struct java_thread *threads = builder->dump->threads.items;
    struct map by_continuation = {0};
    for (size_t i = platform_count; i < builder->dump->threads.count; i++) {
        if (threads[i].kind == THREAD_VIRTUAL && threads[i].stack == NULL)
            map_put(&by_continuation, continuation_of(vm, &threads[i]), &threads[i]);
    }
    for (size_t i = 0; i < platform_count; i++)
        read_platform(builder, i, &by_continuation);
    for (size_t i = platform_count; i < builder->dump->threads.count; i++) {
        const char *problem = threads[i].problem;
        if (threads[i].stack)
            continue;
        threads[i].problem = NULL;
        builder_read_unmounted(builder, &threads[i]);
        threads[i].problem = problem ? problem : threads[i].problem;
    }
    map_free(&by_continuation);
}

void builder_read_pair(struct builder *builder, const struct platform_thread *platform) {
    struct java_thread mounted;
    uint64_t object = virtual_thread_on(builder->vm, platform);
    VECTOR_PUSH(&builder->platform_threads, *platform);
    VECTOR_PUSH(&builder->dump->threads, describe_platform_thread(builder->vm, platform));
    if (object && builder_describe_virtual(builder, object, &mounted))
        VECTOR_PUSH(&builder->dump->threads, mounted);
    read_stacks(builder);
}

/* Takes over those that were read ahead of the instant, and adds to `objects` those that are to be read from it. */
static void adopt_unmounted(struct builder *builder, struct unmounted *early, word_list *objects) {
    struct thread_dump *dump = builder->dump;
    VECTOR_EACH (object, &early->at_instant)
        VECTOR_PUSH(objects, *object);
    words_make_set(objects);
    builder->stacks = early->builder.stacks;
    early->builder.stacks = (struct interner){0};

    /* There can be millions, so they stay in their block, and the few platform threads move in front of them. */
    struct thread_dump platform = {.threads = dump->threads};
    dump->threads = early->dump.threads;
    early->dump.threads = platform.threads;
    size_t count = 0, next = 0;
    VECTOR_EACH (thread, &dump->threads) {
        while (next < objects->count && objects->items[next] < thread->object)
            next++;
        if (thread->stack && (next == objects->count || objects->items[next] != thread->object))
            dump->threads.items[count++] = *thread;
    }
    dump->threads.count = count;
    VECTOR_EACH (thread, &platform.threads)
        VECTOR_PUSH(&dump->threads, *thread);
    if (!platform.threads.count)
        return;
    memmove(dump->threads.items + platform.threads.count, dump->threads.items, count * sizeof(struct java_thread));
    memcpy(dump->threads.items, platform.threads.items, platform.threads.count * sizeof(struct java_thread));
}

/* Those that no carrier runs are read at once, while their objects are at hand. */
static void add_virtual_threads(struct builder *builder) {
    struct vm *vm = builder->vm;
    struct map running = {0};
    VECTOR_EACH (carrier, &builder->platform_threads) {
        uint64_t continuation = object_get(vm, carrier->object, "java.lang.Thread.cont");
        for (int depth = 0; continuation && depth < DEEPEST_NESTING; depth++) {
            map_put(&running, continuation, carrier);
            continuation = object_get(vm, continuation, "jdk.internal.vm.Continuation.parent");
        }
    }
    word_list objects = {0};
    virtual_threads_find_mounted(vm, &builder->platform_threads, &objects);
    word_list tracked = {0};
    struct unmounted *early = instant_unmounted(vm);
    if (early)
        adopt_unmounted(builder, early, &objects);
    else if (!builder->options.skip_unmounted &&
             virtual_threads_find_tracked(vm, &builder->platform_threads, &objects) &&
             !builder->options.skip_untracked) {
        VECTOR_EACH (object, &objects)
            VECTOR_PUSH(&tracked, *object);
        VECTOR_PUSH(&tracked, UINT64_MAX);
        census_find_instances(vm, "java.lang.VirtualThread", &objects);
        words_make_set(&objects);
    }
    VECTOR_EACH (object, &objects) {
        struct java_thread thread;
        if (!builder_describe_virtual(builder, *object, &thread))
            continue;
        VECTOR_PUSH(&builder->dump->threads, thread);
        struct java_thread *added = VECTOR_LAST(&builder->dump->threads);
        if (tracked.count)
            added->is_untracked = !bsearch(object, tracked.items, tracked.count, sizeof *object, words_compare_first);
        if (!map_get(&running, continuation_of(vm, added)))
            builder_read_unmounted(builder, added);
    }
    VECTOR_FREE(&objects);
    VECTOR_FREE(&tracked);
    map_free(&running);
}

static void warn_about_problems(struct vm *vm, const struct thread_dump *dump) {
    size_t count = 0;
    const struct java_thread *example = NULL;
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->problem && !count++)
            example = thread;
    }
    if (example)
        warn_partial(vm->warnings, "%zu %s not shown whole, such as \"%s\" #%lld: %s", count,
                     count == 1 ? "thread is" : "threads are", example->name, (long long)example->id, example->problem);
    if (vm->snapshot.is_collecting)
        warn_partial(vm->warnings,
                     "the JVM was moving objects in a garbage collection: frames are right, but thread names, "
                     "locks and virtual threads may be missing or wrong");
}

void thread_dump_read(struct vm *vm, struct thread_dump_options options, struct thread_dump *out) {
    struct builder builder = {
        .vm = vm, .options = options, .dump = out, .walk.vm = vm, .shows_native_frames = options.native_frames};
    REQUIRE(vm_is_paused(vm));
    *out = (struct thread_dump){.memory = shared_arena_hold(vm->snapshot.memory)};
    size_t gaps = vm->warnings->partial_count;
    platform_threads_list(vm, &builder.platform_threads);
    VECTOR_EACH (platform, &builder.platform_threads)
        VECTOR_PUSH(&out->threads, describe_platform_thread(vm, platform));
    add_virtual_threads(&builder);
    /* A salvage finds threads by searching, so it cannot know that it has them all. */
    out->lacks_threads = vm->salvage || vm->warnings->partial_count != gaps;
    if (options.native_frames || options.fault.thread)
        native_threads_add(&builder);
    /* From here on the threads point at each other, so none is added. */
    read_stacks(&builder);
    lock_owners_resolve(&builder);
    const struct unmounted *early = instant_unmounted(vm);
    VECTOR_EACH (thread, &out->threads) {
        out->lacks_frames |= thread->problem != NULL;
        const struct lock *awaited = early && early->may_change ? thread_awaited_lock(thread) : NULL;
        if (awaited && awaited->is_owner_missing)
            vm_doubt(vm, NEEDS_RETRY, "a monitor's owner may have started after the virtual threads were listed");
    }
    warn_about_problems(vm, out);
    builder_free(&builder);
}

void builder_free(struct builder *builder) {
    VECTOR_FREE(&builder->platform_threads);
    VECTOR_FREE(&builder->walk.frames);
    VECTOR_FREE(&builder->frames);
    VECTOR_FREE(&builder->locks);
    VECTOR_FREE(&builder->monitors);
    interner_free(&builder->stacks);
    map_free(&builder->synchronizer_by_queued);
    map_free(&builder->klass_by_init_lock);
}

enum thread_status thread_object_status(struct vm *vm, struct virtual_states *states, uint64_t thread) {
    struct klass *klass = object_klass(vm, thread);
    if (!klass_is_a(klass, "java.lang.Thread"))
        return STATUS_UNKNOWN;
    return klass_field(vm, klass, "java.lang.VirtualThread.cont")
               ? virtual_thread_status(vm, states, thread, klass)
               : thread_field(vm, thread, "java.lang.Thread.threadStatus", "threadStatus");
}
