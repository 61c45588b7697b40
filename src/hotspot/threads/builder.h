/*
 * The steps that turn walked frames into a thread's stack and locks. Private to this folder. Under a pause. Stacks and
 * locks go into the snapshot's arena, and what is missing from a thread becomes its `problem`.
 */
#pragma once

#include "base/intern.h"
#include "hotspot/frames/frame_monitors.h"
#include "hotspot/threads/platform_thread.h"
#include "hotspot/threads/thread_dump.h"
#include "hotspot/threads/virtual_threads.h"

struct builder {
    struct vm *vm;
    struct thread_dump_options options;
    struct thread_dump *dump;
    platform_thread_list platform_threads; /* In step with the start of the dump's threads. */
    struct interner stacks;
    struct virtual_states states;
    uint64_t last_name_object;
    const char *last_name;
    const struct stack *last_stack;
    struct map synchronizer_by_queued; /* A synchronizer whose queue has been read maps to itself. */
    struct map klass_by_init_lock;     /* Of the classes being initialized. Key 0 is set once they are listed. */

    /* For the thread at hand. */
    struct frame_walk walk;
    bool shows_native_frames;
    VECTOR(struct stack_frame) frames;
    VECTOR(struct lock) locks;
    frame_monitor_list monitors;
};

/* What the thread at hand is stuck on, apart from its frames. */
struct thread_waits {
    const struct platform_thread *runs_on; /* NULL if it is unmounted, or carries another. */
    uint64_t entering_monitor, waiting_monitor;
};

void builder_free(struct builder *builder);
/* All but its stack and locks. False if it is no virtual thread that has started and not ended. */
bool builder_describe_virtual(struct builder *builder, uint64_t object, struct java_thread *out);
/* Fills an empty dump with this thread, and the virtual thread that it carries, if any. Locks get no owners. */
void builder_read_pair(struct builder *builder, const struct platform_thread *platform);
void builder_read_unmounted(struct builder *builder, struct java_thread *thread);
/* Sets the stack and locks of a thread outside any dump, with those of a virtual thread on it. */
void builder_read_alone(struct builder *builder, const struct platform_thread *platform, struct java_thread *thread);

/* Sets the thread's stack and locks from the walk's frames from `first` up to `end`. */
void builder_set_stack(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits,
                       size_t first, size_t end);
/* Appends to builder->frames the native frames from these registers up to generated code or the thread's start. */
void builder_add_native_frames(struct builder *builder, struct registers registers);
/* The same for a thread's youngest frames. Those of the options' fault stand in for the registers of its thread. */
void builder_add_top_native_frames(struct builder *builder, pid_t target_id, const struct registers *registers);
/* The shared stack with the contents of builder->frames. */
const struct stack *builder_share_stack(struct builder *builder);

/* Appends to builder->locks what the thread waits for. `index` is that of its top Java frame in the walk. */
void locks_add_awaited(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits,
                       size_t index);
/* Appends the monitors of the frame that was added last, which is one scope of the walk's frame at `index`. */
void locks_add_frame(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits,
                     size_t index, size_t scope, bool is_top);
/* Completes builder->locks from what the VM knows, and gives them to the thread. */
void locks_finish(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits);
/* Whether a thread can wait for a monitor with this as its top frame. */
bool locks_may_block_at(struct vm *vm, const struct location *location);
struct lock lock_on(struct vm *vm, enum lock_kind kind, size_t frame, uint64_t object);

/* Once all threads are there: sets the owner of each awaited lock. */
void lock_owners_resolve(struct builder *builder);
/* Appends the threads that are not in the JVM's list of Java threads: all, or just the one of the fault. */
void native_threads_add(struct builder *builder);
