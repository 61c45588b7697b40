/*
 * Threads that run no Java code, for a listing like jstack's. Call both after the dump's pause, which they would
 * lengthen. No other reading may come between. What they add lives as long as the dump, and a thread whose name cannot
 * be read gets a general one.
 */
#pragma once

#include "hotspot/threads/thread_dump.h"

/* Appends the VM's own threads, without frames, for a dump that was read without `native_frames`. */
void native_threads_list_own(struct vm *vm, const struct thread_dump *dump, thread_list *out);

/* Of one thread of a running process that is no Java thread. Never NULL. It needs no dump. */
const char *native_thread_name(struct vm *vm, pid_t target_id, pid_t inner_id);

/* Gives whole names to the VM's own threads in a dump that was read with `native_frames`. */
void native_threads_complete_names(struct vm *vm, struct thread_dump *dump);
