/*
 * What the threads of a dump wait for, and the inspector. The heap tells park blockers and their owners. The file
 * records no monitors: neither who holds one, nor which one a thread is blocked on.
 */
#include "base/cstring.h"
#include "formats/hprof/reader/dump.h"
#include "model/class_names.h"

struct linker {
    struct heap_dump *dump;
    struct map thread_by_object, lock_by_queued;
};

static void add_lock(struct linker *linker, struct java_thread *thread, enum lock_kind kind, uint64_t object) {
    struct objects *objects = &linker->dump->objects;
    if (!object)
        return;
    if (!thread->locks)
        thread->locks = arena_allocate(linker->dump->arena, 2, sizeof *thread->locks);
    uint64_t owner = objects_get(objects, object, OWNER_OF_SYNCHRONIZER);
    thread->locks[thread->lock_count++] =
        (struct lock){.kind = kind,
                      .object = object,
                      .klass = objects_class_of(objects, object),
                      .mirrored = objects_mirrored(objects, object),
                      .owner = owner && kind == LOCK_PARKING ? map_get(&linker->thread_by_object, owner) : NULL};
}

/* In these methods the receiver is the only object, and it is the one whose monitor is awaited. */
static uint64_t find_waited_on(struct linker *linker, const struct java_thread *thread) {
    for (size_t i = 0; i < thread->stack->count; i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        bool is_join = method_is(method, "java.lang.Thread", "join");
        if (!is_join && !string_equals(method->holder->name, "java.lang.Object"))
            break;
        held_list held = dump_held_in_frame(linker->dump, thread, i);
        if (held.count && !held.items->is_handle)
            return held.items->object;
    }
    return 0;
}

static void add_awaited(struct linker *linker, struct java_thread *thread) {
    struct objects *objects = &linker->dump->objects;
    if (thread->status == STATUS_PARKED || thread->status == STATUS_PARKED_TIMED) {
        uint64_t blocker = objects_get(objects, thread->object, "java.lang.Thread.parkBlocker");
        add_lock(linker, thread, LOCK_PARKING, blocker);
        add_lock(linker, thread, LOCK_PARKING,
                 thread_find_lock_behind_condition(objects, &linker->lock_by_queued, blocker, thread->object));
    } else if (thread->status == STATUS_IN_WAIT || thread->status == STATUS_IN_TIMED_WAIT) {
        add_lock(linker, thread, LOCK_WAITING, find_waited_on(linker, thread));
    }
}

static uint64_t carrier_of(struct heap_dump *dump, const struct java_thread *thread) {
    return thread->kind == THREAD_VIRTUAL
               ? objects_get(&dump->objects, thread->object, "java.lang.VirtualThread.carrierThread")
               : 0;
}

static void pair_with_carrier(struct linker *linker, struct java_thread *thread) {
    uint64_t object = carrier_of(linker->dump, thread);
    struct java_thread *carrier = object ? map_get(&linker->thread_by_object, object) : NULL;
    if (carrier && (carrier->kind != THREAD_PLATFORM || carrier->partner))
        carrier = NULL;
    if (thread->kind == THREAD_VIRTUAL && thread->status == STATUS_CARRYING)
        thread->status = carrier ? carrier->status : STATUS_RUNNABLE;
    if (!carrier)
        return;
    thread->partner = carrier;
    carrier->partner = thread;
    carrier->status = STATUS_CARRYING;
}

/* The JVM puts this frame on top of the thread for whose error it writes the dump. */
static bool has_run_out_of_memory(const struct java_thread *thread) {
    return thread->stack->count &&
           method_is(thread->stack->frames[0].location->method, "java.lang.OutOfMemoryError", "<init>");
}

void heap_dump_read_threads(struct heap_dump *dump, bool skip_unmounted, struct thread_dump *out) {
    const struct thread_dump *all = dump_threads(dump);
    struct linker linker = {.dump = dump};
    *out = (struct thread_dump){
        .memory = shared_arena_hold(dump->memory), .lacks_threads = all->lacks_threads, .lacks_monitors = true};
    VECTOR_EACH (thread, &all->threads) {
        if (!skip_unmounted || thread->kind != THREAD_VIRTUAL || carrier_of(dump, thread))
            VECTOR_PUSH(&out->threads, *thread);
    }
    VECTOR_EACH (thread, &out->threads)
        map_put(&linker.thread_by_object, thread->object, thread);
    VECTOR_EACH (thread, &out->threads)
        pair_with_carrier(&linker, thread);
    size_t without_frames = 0;
    VECTOR_EACH (thread, &out->threads) {
        add_awaited(&linker, thread);
        without_frames += thread->problem != NULL;
        if (has_run_out_of_memory(thread))
            out->out_of_memory = thread;
    }
    out->lacks_frames = without_frames;
    if (without_frames)
        warn_partial(dump->facts->warnings, "%s lacks frames of %zu threads%s", dump->facts->name, without_frames,
                     dump->lacks_virtual_frames && !dump->is_partial
                         ? ", as this JVM writes none for virtual threads; a core or `jloupe dump` has them"
                         : "");
    map_free(&linker.thread_by_object);
    map_free(&linker.lock_by_queued);
}

struct frame_locals heap_dump_read_locals(struct heap_dump *dump, const struct java_thread *thread, size_t frame,
                                          struct arena *arena) {
    warn_remark(dump->facts->warnings, "a heap dump records only the objects that a frame holds, without numbers or "
                                       "the names of variables, so its slots just count those objects");
    held_list held = dump_held_in_frame(dump, thread, frame);
    struct local *locals = arena_allocate(arena, held.count, sizeof *locals);
    for (size_t i = 0; i < held.count; i++)
        locals[i] = (struct local){.slot = i, .value = {.type = 'L', .bits = held.items[i].object}};
    return (struct frame_locals){.count = MIN_OF(held.count, UINT16_MAX), .items = locals};
}

static bool is_interrupted(struct inspector *inspector, const struct java_thread *thread) {
    return objects_get(inspector->objects, thread->object, "java.lang.Thread.interrupted");
}

static bool list_frame_objects(struct inspector *inspector, const struct java_thread *thread, size_t depth,
                               frame_object_list *out) {
    const held_list *held = dump_held_by(dump_of(inspector->objects), thread);
    for (size_t i = 0; held && i < held->count && held->items[i].frame < MIN_OF(depth, thread->stack->count); i++)
        VECTOR_PUSH(out, {held->items[i].object, held->items[i].frame});
    return true;
}

/* Slots count the frame's objects. The receiver comes first, unless the method has no more use for it. */
static uint64_t read_variable(struct inspector *inspector, const struct java_thread *thread, size_t frame,
                              uint16_t slot) {
    held_list held = dump_held_in_frame(dump_of(inspector->objects), thread, frame);
    const char *holder = thread->stack->frames[frame].location->method->holder->name;
    bool has_receiver = held.count && klass_is_a(objects_class_of(inspector->objects, held.items->object), holder);
    size_t index = (size_t)slot - !has_receiver;
    return index < held.count ? held.items[index].object : 0;
}

static uint64_t read_static(struct inspector *inspector, struct klass *klass, const struct java_field *field) {
    return objects_read_field(inspector->objects, class_behind(klass)->shape.mirror, field);
}

static uint64_t read_boot_static(struct inspector *inspector, const char *internal_name, const char *field) {
    char *name = class_name_from_source(internal_name);
    uint64_t value = dump_read_static(dump_of(inspector->objects), name, field);
    free(name);
    return value;
}

void heap_dump_observe(struct heap_dump *dump, struct observation *out,
                       void (*inspect)(void *context, struct inspector *inspector), void *context) {
    /* There is no crash to be seen, and no error handler to be overlooked. */
    *out = (struct observation){.crash.is_checked = true, .lacks_objects = dump->is_partial};
    heap_dump_read_threads(dump, false, &out->dump);
    inspect(context, &(struct inspector){.objects = &dump->objects,
                                         .is_interrupted = is_interrupted,
                                         .list_frame_objects = list_frame_objects,
                                         .read_variable = read_variable,
                                         .read_static = read_static,
                                         .read_boot_static = read_boot_static});
}
