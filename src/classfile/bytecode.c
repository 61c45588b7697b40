#include "classfile/bytecode.h"

#include "base/macros.h"
#include "base/memory.h"
#include "base/vector.h"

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

typedef void way_visitor(void *context, size_t target, enum bytecode_way_in way);

static void visit_jump(struct bytecode code, size_t from, int64_t offset, way_visitor *visit, void *context) {
    size_t target = from + (size_t)offset;
    if (target < code.size)
        visit(context, target, BYTECODE_BY_JUMP);
}

static void each_way_on(struct bytecode code, size_t index, size_t length, way_visitor *visit, void *context) {
    uint8_t opcode = code.bytes[index];
    struct switch_table table;
    if (may_reach_next(code, index) && index + length < code.size)
        visit(context, index + length, BYTECODE_FROM_PREVIOUS);
    if (has_short_jump(opcode)) {
        visit_jump(code, index, (int16_t)bytecode_pool_index(code, index), visit, context);
    } else if (opcode == OPCODE_GOTO_W || opcode == OPCODE_JSR_W) {
        visit_jump(code, index, s4(code.bytes + index + 1), visit, context);
    } else if (is_switch(opcode) && read_switch(code, index, &table)) {
        visit_jump(code, index, s4(code.bytes + table.default_at), visit, context);
        for (size_t i = 0; i < table.count; i++)
            visit_jump(code, index, s4(code.bytes + table.first_at + i * table.stride), visit, context);
    }
}

static void note_way(void *ways, size_t target, enum bytecode_way_in way) {
    ((uint8_t *)ways)[target] |= way;
}

uint8_t *bytecode_ways_in(struct bytecode code) {
    uint8_t *ways = memory_allocate(code.size, 1);
    BYTECODE_EACH(index, code)
    each_way_on(code, index, index_length, note_way, ways);
    return ways;
}

struct search {
    bool *is_reached;
    VECTOR(size_t) pending;
};

static void reach(void *context, size_t target, enum bytecode_way_in way UNUSED) {
    struct search *search = context;
    if (!search->is_reached[target])
        VECTOR_PUSH(&search->pending, target);
    search->is_reached[target] = true;
}

static void search_on(struct search *search, struct bytecode code, size_t avoided) {
    while (search->pending.count) {
        size_t index = search->pending.items[--search->pending.count], length = bytecode_length(code, index);
        if (index != avoided && length)
            each_way_on(code, index, length, reach, search);
    }
    VECTOR_FREE(&search->pending);
}

bool *bytecode_normal_flow(struct bytecode code) {
    struct search search = {.is_reached = memory_allocate(code.size + 1, sizeof(bool))};
    reach(&search, 0, BYTECODE_BY_JUMP);
    search_on(&search, code, SIZE_MAX);
    return search.is_reached;
}

bool bytecode_may_bypass(struct bytecode code, size_t avoided, size_t goal) {
    if (!avoided || goal >= code.size)
        return false;
    struct search search = {.is_reached = memory_allocate(code.size, sizeof(bool))};
    uint8_t *ways = bytecode_ways_in(code);
    BYTECODE_EACH(index, code) {
        if (!index || !ways[index])
            reach(&search, index, BYTECODE_BY_JUMP);
    }
    search_on(&search, code, avoided);
    bool is_reached = search.is_reached[goal];
    free(ways);
    free(search.is_reached);
    return is_reached;
}

struct loop_search {
    size_t head;
    bool leads_to_head;
    uint8_t *edges;
};

static void seek_head(void *context, size_t target, enum bytecode_way_in way) {
    struct loop_search *search = context;
    search->leads_to_head |= target == search->head && way == BYTECODE_BY_JUMP;
}

static void note_exit(void *context, size_t target, enum bytecode_way_in way UNUSED) {
    struct loop_search *search = context;
    if (target != search->head)
        search->edges[target] |= BYTECODE_LEAVES_LOOP;
}

uint8_t *bytecode_loop_edges(struct bytecode code, size_t head) {
    struct loop_search search = {.head = head};
    BYTECODE_EACH(index, code) {
        search.leads_to_head = false;
        each_way_on(code, index, index_length, seek_head, &search);
        if (index < head || !search.leads_to_head)
            continue;
        if (!search.edges)
            search.edges = memory_allocate(code.size, 1);
        search.edges[index] |= BYTECODE_JUMPS_BACK;
        each_way_on(code, index, index_length, note_exit, &search);
    }
    return search.edges;
}

/* For instructions with a fixed effect: the slots that each pops, and the descriptor of what it pushes. */
static const char fixed_effects[] = "0V__0I0I0I0I0I0I0I0J0J0F0F0F0D0D" /* nop */
                                    "0I0I____________________________" /* bipush */
                                    "____________________________2I2J"
                                    "2F2D__2I2I2I____________________" /* faload */
                                    "______________________________3V"
                                    "4V3V4V3V3V3V3V1V2V______________" /* lastore */
                                    "2I4J2F4D2I4J2F4D2I4J2F4D2I4J2F4D" /* iadd */
                                    "2I4J2F4D1I2J1F2D2I3J2I3J2I3J2I4J" /* irem */
                                    "2I4J2I4J0V1J1F1D2I2F2D1I1J1D2I2J" /* ior */
                                    "2F1I1I1I4I2I2I4I4I1V1V1V1V1V1V2V" /* d2f */
                                    "2V2V2V2V2V2V2V0V____1V1V1V2V1V2V" /* if_icmpne */
                                    "__0V________________________1I__" /* areturn */
                                    "__1I1V1V____1V1V0V__";            /* checkcast */

bool bytecode_fixed_effect(uint8_t opcode, int *popped, char *pushed) {
    const char *effect = opcode <= OPCODE_JSR_W ? fixed_effects + (size_t)opcode * 2 : "__";
    *popped = effect[0] - '0';
    *pushed = effect[1];
    return *effect != '_';
}
