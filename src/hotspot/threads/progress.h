/*
 * Signs that a waiting thread, or what it waits for, has moved on. A stack does not show that: a retry looks the same.
 * Nothing is allocated, and a sign that cannot be read is 0.
 */
#pragma once

#include "hotspot/frames/frame_locals.h"
#include "hotspot/threads/platform_thread.h"
#include "model/observation.h"

/* Under the pause in which the thread was read. `platform` is in step with the dump's threads. */
struct wait_mark progress_mark_wait(struct vm *vm, const struct thread_dump *dump, const platform_thread_list *platform,
                                    struct locals_reader *locals, const struct java_thread *thread);
/* How often a thread of a process has gone to sleep. A stop adds one as it begins, and one after its end. */
uint64_t progress_count_wakeups(const struct vm *vm, pid_t target_id);
/* Under a pause. Such a thread is about to wake, unless it waits for a monitor or a class. */
bool progress_is_interrupted(struct vm *vm, const struct java_thread *thread);

/* Under the pause in which the lock was read. */
struct lock_watch progress_start_lock_watch(struct vm *vm, const struct lock *awaited);
/* Needs no pause, and takes a few microseconds. */
void progress_update_lock_watch(struct vm *vm, struct lock_watch *watch);
