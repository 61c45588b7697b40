/*
 * Reading single threads of a JVM that runs, many times in one reading that vm_begin_running() has begun. Such a
 * reading keeps what it knows of methods and code, so it should not last much longer than a second.
 */
#pragma once

#include "hotspot/threads/thread_dump.h"
#include "hotspot/threads/virtual_threads.h"
#include "target/catch.h"

enum sample_outcome {
    SAMPLE_WHOLE,
    SAMPLE_LOST,
    SAMPLE_SWITCHING, /* A virtual thread's frames were being moved to or from the heap. */
};

/* The bytes of one physical frame. They stay the same while the call that it has made lasts. */
struct frame_print {
    uint32_t depth; /* The number of frames in the shown stack that are older than all of its methods. */
    uint64_t hash;
};

typedef VECTOR(struct frame_print) frame_print_list;

/* The caller frees the dump. */
struct thread_sample {
    struct thread_dump dump;
    struct java_thread *platform;  /* Or a native thread, which has no name. */
    struct java_thread *shown;     /* The same, or the virtual thread that it runs. */
    struct platform_thread record; /* With the registers that it was read by. */
    enum sample_outcome outcome;
    bool has_continuation;   /* Then some of its frames may be in the heap. */
    bool is_approximate;     /* Its top frame is compiled, and at an instruction that the compiler has not described. */
    bool is_amid_collection; /* Its name, state and locks may be wrong. */
};

/* Leaves the reading, so that another may begin. If none has, it can be taken up again. */
void thread_samples_rest(struct vm *vm);
void thread_samples_continue(struct vm *vm);
/* Makes what is read from now on no older than this call. */
void thread_samples_refresh(struct vm *vm);
/* Appends the JavaThreads that were started last, newest first. */
void thread_samples_list_newest(struct vm *vm, size_t limit, word_list *out);
/* Its id in the JVM's own pid namespace; anything if no JavaThread is there any more. */
pid_t thread_samples_native_id(struct vm *vm, uint64_t java_thread);
/* NULL if it cannot be read now. */
const char *thread_samples_name(struct vm *vm, const struct platform_thread *thread);
/* A JavaThread that does the JVM's work, such as a compiler, and none of the program's. */
bool thread_samples_is_vm_thread(const char *name);
bool thread_samples_is_carrier(struct vm *vm, const struct platform_thread *thread);
/* Since it started. Negative if the JVM does not tell. */
int64_t thread_samples_allocated_bytes(struct vm *vm, uint64_t java_thread);

/* What a catch must copy of a JavaThread. */
void thread_samples_aim(struct vm *vm, const struct platform_thread *thread, struct quarry *quarry);
/* Shows the copy in place of the thread's memory until kept_close(). One that is held is copied now, with its frames in
 * the heap. */
void thread_samples_show_copy(struct vm *vm, uint64_t java_thread, const struct caught_thread *caught,
                              const struct bag *bag);
/*
 * Reads a thread whose copy is shown, or that sleeps. `java_thread` is 0 for a native thread. Locks are read only for
 * one that sleeps. Unless `prints` is NULL, it is replaced by those of the shown thread, youngest first.
 */
void thread_sample_read(struct vm *vm, uint64_t java_thread, const struct os_thread *thread, bool native_frames,
                        struct thread_sample *out, frame_print_list *prints);

/* Lists all virtual threads. Returns false if the lists changed too much meanwhile; `*has_untracked` tells of more. */
bool thread_samples_list_virtual(struct vm *vm, word_list *out, bool *has_untracked);
/* False if the thread is mounted, has ended, or has moved while it was read. */
bool thread_sample_read_unmounted(struct vm *vm, struct virtual_states *states, uint64_t object,
                                  struct java_thread *out);
