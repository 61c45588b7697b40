#include "hotspot/threads/thread_frames.h"

#include "hotspot/heap/object.h"
#include "hotspot/threads/instant.h"
#include "hotspot/threads/unmounted.h"

enum {
    DEEPEST_NESTING = 1000
};

/* It may have yielded from inside continuations of its own; then the innermost has the top frames. */
const char *frame_walk_unmounted(struct frame_walk *walk, uint64_t thread_object) {
    struct vm *vm = walk->vm;
    uint64_t outermost = object_get(vm, thread_object, "java.lang.VirtualThread.cont"), continuation = outermost;
    int depth = 0;
    walk->frames.count = 0;
    for (uint64_t child;
         depth < DEEPEST_NESTING && (child = object_get(vm, continuation, "jdk.internal.vm.Continuation.child"));
         depth++)
        continuation = child;
    const char *problem = NULL;
    for (; depth >= 0 && !problem; depth--) {
        problem = frame_walk_chunks(walk, depth ? continuation : outermost);
        continuation = depth ? object_get(vm, continuation, "jdk.internal.vm.Continuation.parent") : 0;
    }
    return problem;
}

void thread_frames_keep_to(struct thread_frames *frames, const struct platform_thread *thread) {
    VECTOR_PUSH(&frames->platform_threads, *thread);
    map_put(&frames->platform_by_address, thread->address, frames->platform_threads.items);
}

static void walk_again(struct thread_frames *frames, const struct java_thread *thread) {
    struct frame_walk *walk = &frames->walk;
    *walk = (struct frame_walk){.vm = walk->vm, .frames = walk->frames};
    walk->frames.count = 0;
    if (thread->kind == THREAD_VIRTUAL && !thread->partner) {
        struct unmounted *early = instant_unmounted(walk->vm);
        if (!early || unmounted_keep_one(early, thread->object))
            frame_walk_unmounted(walk, thread->object);
        return;
    }
    if (!frames->platform_threads.count) {
        platform_threads_list(walk->vm, &frames->platform_threads);
        VECTOR_EACH (platform, &frames->platform_threads)
            map_put(&frames->platform_by_address, platform->address, platform);
    }
    uint64_t address = thread->kind == THREAD_VIRTUAL ? thread->partner->address : thread->address;
    const struct platform_thread *platform = map_get(&frames->platform_by_address, address);
    if (platform)
        platform_thread_walk(platform, walk);
}

static const struct location *location_of(const struct frame_walk *walk, struct frame_place place) {
    const struct frame *frame = &walk->frames.items[place.index];
    return frame->location ? frame->location : frame->site->scopes[place.scope].location;
}

void thread_frames_read(struct thread_frames *frames, const struct java_thread *thread) {
    REQUIRE(vm_is_paused(frames->walk.vm));
    const struct frame_walk *walk = &frames->walk;
    const struct stack *stack = thread->stack;
    frames->thread = thread;
    frames->places.count = 0;
    walk_again(frames, thread);
    VECTOR(struct frame_place) all = {0};
    for (size_t index = 0; index < walk->frames.count; index++) {
        const struct frame *frame = &walk->frames.items[index];
        for (size_t scope = 0; scope < (frame->location ? 1 : frame->site->scope_count); scope++)
            VECTOR_PUSH(&all, {index, scope});
    }
    size_t shown = 0;
    for (size_t i = 0; i < stack->count; i++)
        shown += stack->frames[i].location->kind == LOCATION_JAVA;
    /* A carrier's frames are the last of the walk, and those of the thread that it carries the first. */
    size_t next = thread->kind == THREAD_VIRTUAL ? 0 : all.count - shown;
    for (size_t i = 0; i < stack->count && shown <= all.count; i++) {
        bool is_java = stack->frames[i].location->kind == LOCATION_JAVA;
        if (is_java && (next >= all.count || location_of(walk, all.items[next]) != stack->frames[i].location)) {
            frames->places.count = 0;
            break;
        }
        VECTOR_PUSH(&frames->places, is_java ? all.items[next++] : (struct frame_place){SIZE_MAX, 0});
    }
    VECTOR_FREE(&all);
}

bool thread_frames_find(const struct thread_frames *frames, size_t frame, struct frame_place *out) {
    *out = frame < frames->places.count ? frames->places.items[frame] : (struct frame_place){SIZE_MAX, 0};
    return out->index != SIZE_MAX;
}

void thread_frames_free(struct thread_frames *frames) {
    VECTOR_FREE(&frames->walk.frames);
    VECTOR_FREE(&frames->places);
    VECTOR_FREE(&frames->platform_threads);
    map_free(&frames->platform_by_address);
}
