/*
 * Finding virtual threads, and reading their state. All but the first need a pause. The caller frees the lists. Threads
 * that may be missing get a warning.
 */
#pragma once

#include "hotspot/threads/platform_thread.h"
#include "hotspot/threads/thread_dump.h"
#include "model/thread_objects.h"

/* Looks up what can be looked up while the process still runs, to keep the pause short. Optional. */
void virtual_threads_prepare(struct vm *vm);
bool virtual_thread_is(struct vm *vm, uint64_t object);
/* The one that is mounted on a thread, or 0. */
uint64_t virtual_thread_on(struct vm *vm, const struct platform_thread *carrier);
/* Appends the mounted ones. */
void virtual_threads_find_mounted(struct vm *vm, const platform_thread_list *carriers, word_list *out);
/*
 * Adds those in the JDK's containers to the list, and leaves it sorted and without repeats. Returns whether there are
 * more, which -Djdk.trackAllThreads=false has kept out of any.
 */
bool virtual_threads_find_tracked(struct vm *vm, const platform_thread_list *carriers, word_list *out);

/* STATUS_CARRYING means: whatever its carrier's is. */
enum thread_status virtual_thread_status(struct vm *vm, struct virtual_states *states, uint64_t thread,
                                         struct klass *klass);
/* Of any java.lang.Thread, also one that has ended. */
enum thread_status thread_object_status(struct vm *vm, struct virtual_states *states, uint64_t thread);
