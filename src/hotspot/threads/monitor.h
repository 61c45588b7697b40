/*
 * Who holds an object's monitor, in every locking mode. Under a pause. The index of monitors belongs to the snapshot.
 * What cannot be read is 0 or false.
 */
#pragma once

#include "hotspot/heap/object.h"
#include "hotspot/threads/platform_thread.h"

/* The object of an ObjectMonitor. */
uint64_t monitor_object(struct vm *vm, uint64_t monitor);
/* Of a monitor that is in use, and so has an object: whether the target has lost it, or holds zeros in its place. */
bool monitor_is_lost(struct vm *vm, uint64_t monitor);
/* The object's ObjectMonitor, or 0 while it has none. */
uint64_t monitor_of_object(struct vm *vm, uint64_t object);
/* A JavaThread, an address in its stack, or from JDK 24 a thread's id. 0 if the monitor is free. */
uint64_t monitor_owner(struct vm *vm, uint64_t monitor);
/* The owner locked the object before it had a monitor, and has not noticed the monitor yet. */
bool monitor_owner_is_anonymous(struct vm *vm, uint64_t owner);
bool monitor_owners_are_thread_ids(struct vm *vm);

/* Appends the objects that the thread holds by lightweight locking, oldest first. */
void lock_stack_read(struct vm *vm, const struct platform_thread *thread, word_list *out);
/*
 * By the object's own state, not by the thread's frames. `thread_id` is that of the Java thread that runs on `thread`.
 * An object that is biased to the thread counts as held.
 */
bool monitor_is_held_by(struct vm *vm, uint64_t object, const struct platform_thread *thread, uint64_t thread_id);
/* Drops the index, after threads have run. */
void monitors_forget(struct vm *vm);
