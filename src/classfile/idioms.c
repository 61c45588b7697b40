#include "classfile/idioms.h"

#include "classfile/opcodes.h"

enum {
    OPCODE_MONITORENTER = 194
};

bool bytecode_stores_locals(struct bytecode code) {
    BYTECODE_EACH(index, code) {
        if (code.bytes[index] >= OPCODE_ISTORE && code.bytes[index] <= OPCODE_ASTORE_3)
            return true;
    }
    return false;
}

struct capture_prologue bytecode_capture_prologue(struct bytecode code, size_t count) {
    size_t unconstructed = 0;
    BYTECODE_EACH(index, code) {
        uint8_t opcode = code.bytes[index];
        if (!count)
            return (struct capture_prologue){index, true};
        count -= opcode == OPCODE_PUTFIELD;
        unconstructed += opcode == OPCODE_NEW;
        if (opcode == OPCODE_INVOKESPECIAL && !unconstructed--)
            return (struct capture_prologue){index + bytecode_length(code, index), false};
    }
    return (struct capture_prologue){0, false};
}

/* A block begins by loading its object, then dup, a store and monitorenter. */
enum synchronized_blocks bytecode_synchronized_blocks(struct bytecode code) {
    enum synchronized_blocks blocks = SYNCHRONIZES_NEVER;
    uint32_t last_opcodes = 0;
    BYTECODE_EACH(index, code) {
        if (code.bytes[index] == OPCODE_MONITORENTER) {
            if ((uint16_t)(last_opcodes >> 8) != (OPCODE_ALOAD_0 << 8 | OPCODE_DUP))
                return SYNCHRONIZES_ON_OTHERS;
            blocks = SYNCHRONIZES_ON_FIRST_SLOT;
        }
        last_opcodes = last_opcodes << 8 | code.bytes[index];
    }
    return blocks;
}
