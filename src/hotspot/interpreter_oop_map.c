/*
 * A local holds a reference if every path to the instruction last stored one there. The kind of each store says so,
 * which spares simulating the operand stack.
 */
#include "hotspot/interpreter_oop_map.h"

#include "classfile/bytecode.h"
#include "classfile/descriptor.h"
#include "hotspot/method_code.h"

enum {
    ISTORE = 54,
    ASTORE = 58,
    ISTORE_0 = 59,
    ASTORE_3 = 78,
    MOST_STATE_WORDS = 1 << 21
};

struct flow {
    struct bytecode code;
    handler_list handlers;
    size_t words;
    uint64_t *states; /* `words` for each byte of code. */
    bool *is_reached;
    word_list pending;
    bool is_covered;
};

static void set_bit(uint64_t *bits, size_t words, size_t slot, bool value) {
    if (slot / 64 < words)
        bits[slot / 64] = (bits[slot / 64] & ~(UINT64_C(1) << slot % 64)) | (uint64_t)value << slot % 64;
}

static void mark_parameters(const struct method *method, uint64_t *bits, size_t words) {
    size_t slot = 0;
    if (!(method->access & ACC_STATIC))
        set_bit(bits, words, slot++, true);
    size_t length;
    for (const char *type = method->signature + 1; (length = descriptor_length(type)); type += length) {
        set_bit(bits, words, slot, *type == 'L' || *type == '[');
        slot += descriptor_slots(*type);
    }
}

static void flow_to(struct flow *flow, int64_t index, const uint64_t *state) {
    if (index < 0 || (size_t)index >= flow->code.size) {
        flow->is_covered = false;
        return;
    }
    uint64_t *known = flow->states + index * flow->words;
    bool has_changed = !flow->is_reached[index];
    for (size_t i = 0; i < flow->words; i++) {
        uint64_t merged = flow->is_reached[index] ? known[i] & state[i] : state[i];
        has_changed |= merged != known[i];
        known[i] = merged;
    }
    flow->is_reached[index] = true;
    if (has_changed)
        VECTOR_PUSH(&flow->pending, index);
}

static int32_t big_endian_at(struct bytecode code, size_t index, int size) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | code.bytes[index + i];
    return size == 2 ? (int16_t)value : (int32_t)value;
}

/* Stores come in the order int, long, float, double, reference. */
static void apply_store(const struct flow *flow, size_t index, uint64_t *state) {
    const uint8_t *bytes = flow->code.bytes + index;
    bool is_wide = bytes[0] == OPCODE_WIDE;
    unsigned opcode = bytes[is_wide];
    if (opcode < ISTORE || opcode > ASTORE_3)
        return;
    unsigned type = opcode <= ASTORE ? opcode - ISTORE : (opcode - ISTORE_0) / 4;
    size_t slot = opcode > ASTORE ? (opcode - ISTORE_0) % 4 : is_wide ? bytes[2] * 256u + bytes[3] : bytes[1];
    set_bit(state, flow->words, slot, type == ASTORE - ISTORE);
    if (type % 2)
        set_bit(state, flow->words, slot + 1, false);
}

static void flow_from(struct flow *flow, size_t index, uint64_t *state) {
    struct bytecode code = flow->code;
    size_t length = bytecode_length(code, index);
    unsigned opcode = code.bytes[index];
    if (!length || opcode == OPCODE_JSR || opcode == OPCODE_JSR_W) {
        flow->is_covered = false;
        return;
    }
    VECTOR_EACH (handler, &flow->handlers) {
        if (index >= handler->start && index < handler->end)
            flow_to(flow, handler->target, state);
    }
    apply_store(flow, index, state);
    if (opcode == OPCODE_TABLESWITCH || opcode == OPCODE_LOOKUPSWITCH) {
        size_t table = ALIGN_UP(index + 1, 4);
        flow_to(flow, (int64_t)index + big_endian_at(code, table, 4), state);
        for (size_t entry = table + 12; entry < index + length; entry += opcode == OPCODE_TABLESWITCH ? 4 : 8)
            flow_to(flow, (int64_t)index + big_endian_at(code, entry, 4), state);
        return;
    }
    if ((opcode >= OPCODE_IFEQ && opcode <= OPCODE_GOTO) || (opcode >= OPCODE_IFNULL && opcode <= OPCODE_GOTO_W))
        flow_to(flow, (int64_t)index + big_endian_at(code, index + 1, opcode == OPCODE_GOTO_W ? 4 : 2), state);
    if (opcode != OPCODE_GOTO && opcode != OPCODE_GOTO_W && opcode != OPCODE_ATHROW && !bytecode_returns(code, index))
        flow_to(flow, (int64_t)(index + length), state);
}

/* `state` holds the parameters, and is left as it is at the location. */
static bool analyze(struct vm *vm, const struct location *location, uint64_t *state, size_t words) {
    const struct method *method = location->method;
    if (method->code_size * words > MOST_STATE_WORDS)
        return false;
    uint8_t *bytes = method_read_opcodes(vm, method);
    struct flow flow = {.code = {bytes, method->code_size}, .words = words};
    flow.is_covered = bytes && method_read_handlers(vm, method, &flow.handlers);
    flow.states = memory_allocate(method->code_size * words, sizeof *flow.states);
    flow.is_reached = memory_allocate(method->code_size, sizeof *flow.is_reached);
    flow_to(&flow, 0, state);
    while (flow.is_covered && flow.pending.count) {
        size_t index = flow.pending.items[--flow.pending.count];
        memcpy(state, flow.states + index * words, words * sizeof *state);
        flow_from(&flow, index, state);
    }
    bool is_known = flow.is_covered && flow.is_reached[location->bci];
    if (is_known)
        memcpy(state, flow.states + location->bci * words, words * sizeof *state);
    VECTOR_FREE(&flow.handlers);
    VECTOR_FREE(&flow.pending);
    free(flow.states);
    free(flow.is_reached);
    free(bytes);
    return is_known;
}

const struct local_references *local_references_at(struct vm *vm, const struct location *location) {
    if (location->local_references)
        return location->local_references;
    const struct method *method = location->method;
    struct local_references *locals = ARENA_NEW(&vm->arena, struct local_references);
    locals->slot_count = method->access & ACC_NATIVE ? method->parameter_slots : method->local_slots;
    size_t words = locals->slot_count / 64 + 1;
    uint64_t *bits = arena_allocate(&vm->arena, words, sizeof *bits);
    mark_parameters(method, bits, words);
    locals->is_known = method->access & ACC_NATIVE || analyze(vm, location, bits, words);
    locals->bits = bits;
    return ((struct location *)location)->local_references = locals;
}
