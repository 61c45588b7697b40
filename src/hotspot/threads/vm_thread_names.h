/*
 * The names that jstack gives to the VM's own threads. Private to this folder. The names live as long as the snapshot.
 */
#pragma once

#include "hotspot/threads/thread_dump.h"

/* The name of a thread whose record is at `address`, or NULL. Cheap enough for a pause. */
const char *vm_thread_name(struct vm *vm, uint64_t address);

typedef VECTOR(struct java_thread *) unnamed_thread_list;

/* Renames those that it can, of all the threads for which vm_thread_name() had no name. Too slow for a pause. */
void vm_threads_name_the_rest(struct vm *vm, const unnamed_thread_list *threads);
