/*
 * From the stack that is shown for a thread back to its physical frames, which a dump does not keep. Under a pause. The
 * frames are valid until the next thread is read, or the struct is freed.
 */
#pragma once

#include "hotspot/threads/platform_thread.h"
#include "hotspot/threads/thread_dump.h"

/* One scope of one of the walk's frames. */
struct frame_place {
    size_t index, scope;
};

/* Zeroed but for walk.vm, it holds no thread yet. */
struct thread_frames {
    struct frame_walk walk;
    const struct java_thread *thread;
    VECTOR(struct frame_place) places; /* In step with the thread's stack. */
    platform_thread_list platform_threads;
    struct map platform_by_address;
};

/* In place of the JVM's list of threads, for a sample. Call it first. */
void thread_frames_keep_to(struct thread_frames *frames, const struct platform_thread *thread);
/* Walks the thread again, under the pause in which it was read. */
void thread_frames_read(struct thread_frames *frames, const struct java_thread *thread);
/* False if the stack's frame is no Java frame, or the walk does not have it. */
bool thread_frames_find(const struct thread_frames *frames, size_t frame, struct frame_place *out);
void thread_frames_free(struct thread_frames *frames);

/* Replaces the walk's frames with those of an unmounted virtual thread. Returns why it stopped early, or NULL. */
const char *frame_walk_unmounted(struct frame_walk *walk, uint64_t thread_object);
