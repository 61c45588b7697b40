/*
 * Continuations: their entries on a carrier's stack, and their frames in the heap. Under a pause. A blob lives as long
 * as the snapshot, and the rest is the caller's.
 */
#pragma once

#include "hotspot/arch/cpu.h"

/* The address of one of the CONTINUATION_ENTRY_ fields. */
static inline uint64_t continuation_entry_field(const struct vm *vm, uint64_t entry, int field) {
    return entry + vm->runtime.cpu->continuation_entry_header + field;
}

/* The code of Continuation.enterSpecial, found through any continuation object; NULL if it cannot be read. */
const struct blob *continuation_entry_blob(struct vm *vm, uint64_t continuation);
/* Fills the walk's entries and its virtual continuation, if the thread has mounted any. */
void continuation_find_entries(struct frame_walk *walk, uint64_t thread_object);

struct stack_chunk {
    uint64_t start, sp, bottom, end; /* Frames lie from sp to bottom. The collector's data starts at the end. */
    uint8_t flags;
};

/* False if the object is not a sound StackChunk. */
bool stack_chunk_read(struct vm *vm, uint64_t object, struct stack_chunk *out);
