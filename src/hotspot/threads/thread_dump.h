/*
 * Reading every thread with its frames and locks. The caller frees the dump, which holds its snapshot until then. A
 * thread that is not whole has a `problem`, and there is a warning.
 */
#pragma once

#include "hotspot/frames/frame.h"
#include "model/threads.h"

/* A thread to be shown as it was when it crashed, with its native frames. */
struct thread_fault {
    pid_t thread; /* As the target knows it; 0 for none. */
    struct registers registers;
    bool is_stray_call; /* It went on from those registers to `stray_pc`, where no code is. */
    uint64_t stray_pc;
};

struct thread_dump_options {
    bool native_frames; /* Also lists the threads that run no Java code. */
    bool skip_unmounted;
    bool skip_untracked; /* Those that only a search of the heap would find. */
    bool skip_locks;
    struct thread_fault fault;

    /* Called for each physical frame, with the thread's index and that of the frame's outermost method in its stack. */
    void (*visit_frame)(void *context, size_t thread, size_t shown_frame, struct frame_walk *walk, size_t index);
    void *context;
};

/* Under a pause. Native frames are named later, by locations_name_native(). */
void thread_dump_read(struct vm *vm, struct thread_dump_options options, struct thread_dump *out);

/* A field of a java.lang.Thread by its two names: since JDK 19 a platform thread keeps some in a holder. */
uint64_t thread_field(struct vm *vm, uint64_t object, const char *own, const char *in_holder);
