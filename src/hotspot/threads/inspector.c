#include "hotspot/threads/inspector.h"

#include "hotspot/frames/frame_references.h"
#include "hotspot/heap/vm_objects.h"
#include "hotspot/memory/past_errors.h"
#include "hotspot/metadata/method_calls.h"
#include "hotspot/runtime/guess.h"
#include "hotspot/threads/progress.h"
#include "hotspot/threads/thread_frames.h"

struct vm_inspector {
    struct inspector inspector;
    struct vm *vm;
    const struct thread_dump *dump;
    struct vm_objects objects;
    struct thread_frames frames;
    /* These are read when first needed. */
    platform_thread_list platform;
    struct locals_reader *locals;
    struct read_frame {
        const struct java_thread *thread;
        size_t frame;
        struct frame_locals locals;
    } last; /* Its code names the same variables again and again. */
    struct arena code;
    struct map calls_by_method, method_by_lookup;
};

static struct vm_inspector *own_of(struct inspector *inspector) {
    return (struct vm_inspector *)inspector;
}

static struct locals_reader *locals_of(struct vm_inspector *own) {
    if (!own->locals)
        own->locals = locals_reader_open(own->vm);
    return own->locals;
}

static bool is_interrupted(struct inspector *inspector, const struct java_thread *thread) {
    return progress_is_interrupted(own_of(inspector)->vm, thread);
}

static struct wait_mark mark_wait(struct inspector *inspector, const struct java_thread *thread) {
    struct vm_inspector *own = own_of(inspector);
    if (!own->platform.count)
        platform_threads_list(own->vm, &own->platform);
    return progress_mark_wait(own->vm, own->dump, &own->platform, locals_of(own), thread);
}

static struct lock_watch start_lock_watch(struct inspector *inspector, const struct lock *awaited) {
    return progress_start_lock_watch(own_of(inspector)->vm, awaited);
}

/* What a slot of unknown type leads to is no damage to report. */
static bool looks_like_object(struct vm *vm, uint64_t address) {
    struct guess guess;
    guess_begin(vm, &guess);
    bool is_object = address % 8 == 0 && object_klass(vm, address);
    guess_end(vm, &guess);
    return is_object;
}

static bool list_frame_objects(struct inspector *inspector, const struct java_thread *thread, size_t depth,
                               frame_object_list *out) {
    struct vm_inspector *own = own_of(inspector);
    frame_reference_list references = {0};
    if (own->frames.thread != thread)
        thread_frames_read(&own->frames, thread);
    size_t done = SIZE_MAX;
    for (size_t frame = 0; frame < MIN_OF(depth, thread->stack->count); frame++) {
        struct frame_place place;
        if (!thread_frames_find(&own->frames, frame, &place) || place.index == done)
            continue;
        frame_references(&own->frames.walk, done = place.index, &references);
        VECTOR_EACH (reference, &references) {
            if (!reference->is_possible || looks_like_object(own->vm, reference->object))
                VECTOR_PUSH(out, {reference->object, frame});
        }
    }
    VECTOR_FREE(&references);
    return own->frames.places.count == thread->stack->count;
}

static struct frame_locals read_locals(struct inspector *inspector, const struct java_thread *thread, size_t frame) {
    return locals_read_slots(locals_of(own_of(inspector)), thread, frame);
}

static uint64_t read_variable(struct inspector *inspector, const struct java_thread *thread, size_t frame,
                              uint16_t slot) {
    struct vm_inspector *own = own_of(inspector);
    if (own->last.thread != thread || own->last.frame != frame)
        own->last = (struct read_frame){thread, frame, locals_read(locals_of(own), thread, frame)};
    struct frame_locals locals = own->last.locals;
    for (size_t i = 0; i < locals.count; i++) {
        const struct local *local = &locals.items[i];
        if (local->slot == slot && local->value.type == 'L' && local->value.state == LOCAL_KNOWN)
            return local->value.bits;
    }
    return 0;
}

static uint64_t read_boot_static(struct inspector *inspector, const char *internal_name, const char *field) {
    struct vm *vm = own_of(inspector)->vm;
    uint64_t address = klasses_find_boot(vm, internal_name);
    struct klass *klass = address ? klass_at(vm, address) : NULL;
    return klass ? klass_get_static(vm, klass, field) : 0;
}

static uint64_t read_static(struct inspector *inspector, struct klass *klass, const struct java_field *field) {
    struct vm *vm = own_of(inspector)->vm;
    uint64_t mirror = klass_intact_mirror(vm, klass);
    return mirror ? object_read_field(vm, mirror, field) : 0;
}

static const struct method_calls *read_calls(struct inspector *inspector, const struct method *method) {
    struct vm_inspector *own = own_of(inspector);
    const struct method_calls *calls = map_get(&own->calls_by_method, (uintptr_t)method);
    if (!calls)
        map_put(&own->calls_by_method, (uintptr_t)method,
                (void *)(calls = method_calls_read(own->vm, method, &own->code)));
    return calls;
}

static const struct method *find_method(struct inspector *inspector, const struct klass *klass, const char *name,
                                        const char *descriptor) {
    struct vm_inspector *own = own_of(inspector);
    uint64_t key = hash_word(hash_word(klass->address) + hash_bytes(name, strlen(name))) +
                   hash_bytes(descriptor, strlen(descriptor));
    const void *found = map_get(&own->method_by_lookup, key);
    if (!found) {
        for (; klass && !klass->is_array && !found; klass = klass->super)
            found = method_described(own->vm, klass, name, descriptor);
        map_put(&own->method_by_lookup, key, found ? (void *)found : own);
    }
    return found == own ? NULL : found;
}

static void list_methods(struct inspector *inspector, const struct klass *klass, method_list *out) {
    struct vm *vm = own_of(inspector)->vm;
    for (size_t i = 0, count = methods_count(vm, klass); i < count; i++) {
        const struct method *method = methods_get(vm, klass, i);
        if (method)
            VECTOR_PUSH(out, method);
    }
}

/* A class that is being loaded or unloaded just now is no damage to report. */
static void list_classes(struct inspector *inspector, klass_list *out) {
    struct vm *vm = own_of(inspector)->vm;
    struct guess guess;
    guess_begin(vm, &guess);
    klasses_read(vm, out);
    guess_end(vm, &guess);
}

static bool has_thread_died(struct inspector *inspector) {
    return past_errors_has_uncaught(own_of(inspector)->vm);
}

struct inspector *vm_inspector_open(struct vm *vm, const struct thread_dump *dump) {
    struct vm_inspector *own = memory_allocate(1, sizeof *own);
    *own = (struct vm_inspector){{.objects = &own->objects.objects,
                                  .is_interrupted = is_interrupted,
                                  .mark_wait = mark_wait,
                                  .start_lock_watch = start_lock_watch,
                                  .list_frame_objects = list_frame_objects,
                                  .read_locals = read_locals,
                                  .read_variable = read_variable,
                                  .read_static = read_static,
                                  .read_calls = read_calls,
                                  .find_method = find_method,
                                  .list_methods = list_methods,
                                  .list_classes = list_classes,
                                  .read_boot_static = read_boot_static,
                                  .has_thread_died = has_thread_died},
                                 .vm = vm,
                                 .dump = dump,
                                 .objects = vm_objects_of(vm),
                                 .frames.walk.vm = vm};
    return &own->inspector;
}

struct inspector *vm_inspector_open_sample(struct vm *vm, const struct thread_sample *sample) {
    struct vm_inspector *own = own_of(vm_inspector_open(vm, &sample->dump));
    thread_frames_keep_to(&own->frames, &sample->record);
    locals_reader_keep_to(locals_of(own), &sample->record);
    return &own->inspector;
}

void vm_inspector_close(struct inspector *inspector) {
    struct vm_inspector *own = own_of(inspector);
    if (own->locals)
        locals_reader_close(own->locals);
    thread_frames_free(&own->frames);
    VECTOR_FREE(&own->platform);
    map_free(&own->calls_by_method);
    map_free(&own->method_by_lookup);
    arena_free(&own->code);
    free(own);
}
