/*
 * A JVM made by hand for constructed_frames_test.c: one block of memory with a stack, some generated code and a few
 * methods. The linker puts it in the place of the readers of HotSpot's tables and metadata.
 */
#pragma once

#include "hotspot/frames/frame.h"

enum {
    STACK_LOW = 0x1010000,
    STACK_HIGH = 0x1014000,
    CHUNK = 0x1014000, /* A StackChunk, with its words from CHUNK_WORDS. */
    CHUNK_WORDS = CHUNK + 16,
    THREAD = 0x1015000,
    CODE_LOW = 0x1016000,
    MEMORY_END = 0x1017000,

    BLOB_BYTES = 0x100,
    CALL_RETURN = 0x40, /* In each blob, the one pc that has a record. */
    COMPILED_FRAME_BYTES = 48,
    LARGE_FRAME_BYTES = 256,
    UPCALL_ANCHOR = 128, /* From the sp of its frame. */
    ANCHOR_SP = 0,
    ANCHOR_PC = 8,
    ANCHOR_FP = 16,
    WRAPPER_ANCHOR = 32,
    BYTECODES = 0x7000000
};

/* Each is a blob. The first two also stand for a method. */
enum piece {
    OUTER,
    INNER,
    INTERPRETER,
    CALL_STUB,
    UPCALL_STUB,
    RETURN_BARRIER,
    ENTER_SPECIAL,
    PIECES
};

struct vm *constructed_vm(const struct arch *arch, int release);
void constructed_vm_close(struct vm *vm);
void put_bytes(uint64_t address, const void *bytes, size_t size);
void put_word(uint64_t address, uint64_t value);
/* Gives the chunk, which is the tail of every continuation, its frames. */
void set_chunk(uint64_t sp, uint64_t bottom);

static inline uint64_t code_of(enum piece piece) {
    return CODE_LOW + (uint64_t)piece * BLOB_BYTES;
}

static inline uint64_t return_into(enum piece piece) {
    return code_of(piece) + CALL_RETURN;
}

static inline uint64_t method_of(enum piece piece) {
    return 0x5000000 + (uint64_t)piece * 8;
}
