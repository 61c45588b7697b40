/* Signs that a waiting thread, or what it waits for, has moved on. A stack does not show that: a retry looks the same.
 */
#pragma once

#include "hotspot/frames/frame_locals.h"
#include "hotspot/threads/platform_thread.h"

struct wait_mark {
    pid_t target_id;   /* 0 for an unmounted thread, or if it is not known. */
    uint64_t wakeups;  /* As progress_count_wakeups() gave them under the pause. */
    uint64_t deadline; /* Equal in two pauses only for one and the same timed wait. 0 if it is not known. */
    double timeout;    /* Of a timed wait, in seconds; 0 if it is not known. */
};

/* Under the pause in which the thread was read. `platform` is in step with the dump's threads. */
struct wait_mark progress_mark_wait(struct vm *vm, const struct thread_dump *dump, const platform_thread_list *platform,
                                    struct locals_reader *locals, const struct java_thread *thread);
/* How often a thread of a process has gone to sleep. A pause adds one as it begins, and one after its end. */
uint64_t progress_count_wakeups(const struct vm *vm, pid_t target_id);
/* Under a pause. Such a thread is about to wake, unless it waits for a monitor or a class. */
bool progress_is_interrupted(struct vm *vm, const struct java_thread *thread);

/* Who holds one lock, or whether one class is still being initialized, read again and again while the process runs. */
struct tenure {
    enum lock_kind kind;
    uint64_t address; /* Of the monitor, the synchronizer or the Klass. */
    const struct klass *klass;
    uint64_t owner;
    uint64_t head; /* Of a synchronizer's queue. It changes whenever a thread that has queued gets the lock. */
    uint64_t collections;
    unsigned new_heads; /* Since the last collection began. A concurrent one can account for a few. */
    bool has_had_new_head;
    bool may_have_moved; /* By a collection since the pause. */
    bool has_changed;
    bool is_change_sure; /* Otherwise it counts only if the synchronizer is still at its address. */
};

/* Under the pause in which the lock was read. */
struct tenure progress_read_tenure(struct vm *vm, const struct lock *awaited);
/* Needs no pause, and takes a few microseconds. */
void progress_watch_tenure(struct vm *vm, struct tenure *tenure);
