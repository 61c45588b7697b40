/*
 * References in the VM's own tables. Each function appends values that may be objects; free slots can hold anything.
 * Under a pause. The caller frees the lists, and a name lives as long as the snapshot.
 */
#pragma once

#include "hotspot/frames/frame.h"

void vm_handles_jni_global(struct vm *vm, word_list *out);
/* The JNI local references of the thread's current native call, and its pending exception and result. */
void vm_handles_of_thread(struct vm *vm, uint64_t thread, word_list *out);
/* The JNI local references of the native call that an entry or upcall frame interrupted. */
void vm_handles_of_caller(struct vm *vm, const struct frame *frame, word_list *out);
/* The weak ones, such as interned strings, where they are in storages. */
void vm_handles_weak(struct vm *vm, word_list *out);
/* Warns about the kinds that it cannot find. */
void vm_handles_internal(struct vm *vm, word_list *out);

enum {
    OOP_BLOCK_USED = 8 * 64 /* Where a block of an OopStorage says which of its handles are in use. */
};

/* NULL if the address is no OopStorage. */
const char *vm_handles_storage_name(struct vm *vm, uint64_t storage);
