#include "classfile/idioms.h"

#include "classfile/opcodes.h"

enum {
    OPCODE_ALOAD = 25,
    OPCODE_ASTORE = 58,
    OPCODE_ASTORE_0 = 75,
    OPCODE_POP2 = 88,
    OPCODE_MONITORENTER = 194,
};

bool bytecode_stores_locals(struct bytecode code) {
    BYTECODE_EACH(index, code) {
        if (code.bytes[index] >= OPCODE_ISTORE && code.bytes[index] <= OPCODE_ASTORE_3)
            return true;
    }
    return false;
}

static int slot_of(struct bytecode code, size_t index, int with_operand, int first_without) {
    const uint8_t *at = code.bytes + index;
    if (*at == OPCODE_WIDE && at[1] == with_operand)
        return (int)bytecode_pool_index(code, index + 1);
    return *at == with_operand ? at[1] : *at >= first_without && *at < first_without + 4 ? *at - first_without : -1;
}

int bytecode_loaded_object(struct bytecode code, size_t index) {
    return slot_of(code, index, OPCODE_ALOAD, OPCODE_ALOAD_0);
}

int bytecode_stored_object(struct bytecode code, size_t index) {
    return slot_of(code, index, OPCODE_ASTORE, OPCODE_ASTORE_0);
}

bool bytecode_stores_object_in(struct bytecode code, size_t slot) {
    BYTECODE_EACH(index, code) {
        if (bytecode_stored_object(code, index) == (int)slot)
            return true;
    }
    return false;
}

bool bytecode_only_gets(const struct constant_pool *pool, struct bytecode code, struct constant_member *field) {
    size_t read = code.size && *code.bytes == OPCODE_ALOAD_0;
    return code.size == read + 4 && code.bytes[read] == (read ? OPCODE_GETFIELD : OPCODE_GETSTATIC) &&
           bytecode_returns(code, read + 3) && constant_pool_member(pool, bytecode_pool_index(code, read), field);
}

bool bytecode_makes_object(const struct constant_pool *pool, struct bytecode code, size_t index,
                           struct constant_text *name) {
    struct constant_member field;
    if (code.bytes[index] == OPCODE_NEW)
        return constant_pool_class(pool, bytecode_pool_index(code, index), name);
    if (code.bytes[index] != OPCODE_GETSTATIC || !constant_pool_member(pool, bytecode_pool_index(code, index), &field))
        return false;
    *name = field.owner;
    return constant_text_is(field.name, "INSTANCE");
}

static bool may_end_statement(const struct constant_pool *pool, struct bytecode code, size_t index) {
    uint8_t opcode = code.bytes[index];
    struct constant_member callee;
    if (opcode >= OPCODE_INVOKEVIRTUAL && opcode <= OPCODE_INVOKEINTERFACE)
        return !constant_pool_member(pool, bytecode_pool_index(code, index), &callee) || !callee.descriptor.length ||
               (callee.descriptor.bytes[callee.descriptor.length - 1] == 'V' &&
                !constant_text_is(callee.name, "<init>"));
    return (opcode >= OPCODE_ISTORE && opcode <= OPCODE_POP2) || opcode == OPCODE_PUTFIELD ||
           opcode == OPCODE_PUTSTATIC || opcode == OPCODE_WIDE || !bytecode_runs_straight(code, index);
}

bool bytecode_is_one_statement(const struct constant_pool *pool, struct bytecode code, size_t start, size_t end) {
    BYTECODE_EACH(index, code) {
        if (index >= start && index < end && may_end_statement(pool, code, index))
            return false;
    }
    return start <= end;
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
