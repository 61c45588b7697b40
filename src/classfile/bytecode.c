#include "classfile/bytecode.h"

#include "base/memory.h"

/* By opcode, sixteen to a row; 0 where the operands decide. */
static const char fixed_lengths[] = "1111111111111111"
                                    "2323322222111111"
                                    "1111111111111111"
                                    "1111112222211111"
                                    "1111111111111111"
                                    "1111111111111111"
                                    "1111111111111111"
                                    "1111111111111111"
                                    "1111311111111111"
                                    "1111111113333333"
                                    "3333333332001111"
                                    "1133333335532311"
                                    "3311043355";

static int64_t s4(const uint8_t *bytes) {
    return (int32_t)((uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3]);
}

/* The jump offsets of a switch: the default one, then `count` more, `stride` bytes apart. */
struct switch_table {
    size_t default_at;
    size_t first_at;
    size_t count;
    size_t stride;
    size_t end;
};

static bool read_switch(struct bytecode code, size_t index, struct switch_table *table) {
    bool is_dense = code.bytes[index] == OPCODE_TABLESWITCH;
    size_t start = (index + 4) & ~(size_t)3;
    size_t header = is_dense ? 12 : 8;
    if (start + header > code.size)
        return false;
    int64_t count = is_dense ? s4(code.bytes + start + 8) - s4(code.bytes + start + 4) + 1 : s4(code.bytes + start + 4);
    size_t stride = is_dense ? 4 : 8;
    *table = (struct switch_table){start, start + 12, count, stride, start + header + count * stride};
    return count >= 0 && table->end <= code.size;
}

static bool is_switch(uint8_t opcode) {
    return opcode == OPCODE_TABLESWITCH || opcode == OPCODE_LOOKUPSWITCH;
}

static bool has_short_jump(uint8_t opcode) {
    return (opcode >= OPCODE_IFEQ && opcode <= OPCODE_JSR) || opcode == OPCODE_IFNULL || opcode == OPCODE_IFNONNULL;
}

size_t bytecode_length(struct bytecode code, size_t index) {
    if (index >= code.size || code.bytes[index] > OPCODE_JSR_W)
        return 0;
    uint8_t opcode = code.bytes[index];
    struct switch_table table;
    if (is_switch(opcode))
        return read_switch(code, index, &table) ? table.end - index : 0;
    size_t length = fixed_lengths[opcode] - '0';
    if (opcode == OPCODE_WIDE)
        length = index + 1 < code.size && code.bytes[index + 1] == OPCODE_IINC ? 6 : 4;
    return index + length <= code.size ? length : 0;
}

bool bytecode_starts_instruction(struct bytecode code, size_t index) {
    BYTECODE_EACH(start, code) {
        if (start >= index)
            return start == index;
    }
    return false;
}

bool bytecode_returns(struct bytecode code, size_t index) {
    return code.bytes[index] >= OPCODE_IRETURN && code.bytes[index] <= OPCODE_RETURN;
}

static bool may_reach_next(struct bytecode code, size_t index) {
    uint8_t opcode = code.bytes[index + (code.bytes[index] == OPCODE_WIDE)];
    return opcode != OPCODE_GOTO && opcode != OPCODE_GOTO_W && opcode != OPCODE_RET && opcode != OPCODE_ATHROW &&
           !is_switch(opcode) && !bytecode_returns(code, index);
}

bool bytecode_runs_straight(struct bytecode code, size_t index) {
    return may_reach_next(code, index) && !has_short_jump(code.bytes[index]) && code.bytes[index] != OPCODE_JSR_W;
}

size_t bytecode_pool_index(struct bytecode code, size_t index) {
    return (size_t)code.bytes[index + 1] << 8 | code.bytes[index + 2];
}

static void mark(struct bytecode code, uint8_t *ways, size_t from, int64_t offset, enum bytecode_way_in way) {
    size_t target = from + (size_t)offset;
    if (target < code.size)
        ways[target] |= way;
}

uint8_t *bytecode_ways_in(struct bytecode code) {
    uint8_t *ways = memory_allocate(code.size, 1);
    BYTECODE_EACH(index, code) {
        uint8_t opcode = code.bytes[index];
        struct switch_table table;
        if (may_reach_next(code, index))
            mark(code, ways, index, (int64_t)index_length, BYTECODE_FROM_PREVIOUS);
        if (has_short_jump(opcode)) {
            mark(code, ways, index, (int16_t)bytecode_pool_index(code, index), BYTECODE_BY_JUMP);
        } else if (opcode == OPCODE_GOTO_W || opcode == OPCODE_JSR_W) {
            mark(code, ways, index, s4(code.bytes + index + 1), BYTECODE_BY_JUMP);
        } else if (is_switch(opcode) && read_switch(code, index, &table)) {
            mark(code, ways, index, s4(code.bytes + table.default_at), BYTECODE_BY_JUMP);
            for (size_t i = 0; i < table.count; i++)
                mark(code, ways, index, s4(code.bytes + table.first_at + i * table.stride), BYTECODE_BY_JUMP);
        }
    }
    return ways;
}
