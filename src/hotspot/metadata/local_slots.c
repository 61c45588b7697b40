/*
 * A slot holds a kind of value if every path to the instruction last stored one there. The opcode of each store says
 * which, and that spares simulating the operand stack.
 */
#include "hotspot/metadata/local_slots.h"

#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "hotspot/metadata/method_code.h"
#include "hotspot/metadata/pool_cache.h"

enum {
    KINDS = 5,
    MOST_STATE_BYTES = 1 << 25
};

struct access {
    enum slot_content content; /* Nothing for an instruction that leaves the locals alone. */
    bool is_store;
    size_t slot;
};

/* A state has a byte for each slot. It is kept only where paths meet. */
struct flow {
    struct bytecode code;
    handler_list handlers;
    size_t slots;
    uint8_t (*merge)(uint8_t a, uint8_t b);
    void (*apply)(struct flow *flow, size_t index, uint8_t *state);
    size_t wanted_index;
    uint8_t *result;

    uint8_t **states;
    struct arena arena;
    size_t state_bytes;
    word_list pending;
    bool is_covered, has_result;
};

enum slot_content slot_content_of(char type) {
    static const char letters[] = "JFDL";
    const char *found = type ? strchr(letters, type == '[' ? 'L' : type) : NULL;
    return found ? HOLDS_LONG + (found - letters) : HOLDS_INT;
}

/* Loads and stores each have five opcodes with an operand, and then five groups for the slots 0 to 3. */
static struct access access_at(struct bytecode code, size_t index) {
    const uint8_t *bytes = code.bytes + index;
    bool is_wide = bytes[0] == OPCODE_WIDE;
    unsigned opcode = bytes[is_wide];
    bool is_store = opcode >= OPCODE_ISTORE && opcode <= OPCODE_ASTORE_3;
    if (!is_store && opcode != OPCODE_IINC && (opcode < OPCODE_ILOAD || opcode > OPCODE_ALOAD_3))
        return (struct access){0};
    unsigned number = opcode == OPCODE_IINC ? 0 : opcode - (is_store ? OPCODE_ISTORE : OPCODE_ILOAD);
    if (number >= KINDS)
        return (struct access){HOLDS_INT + (number - KINDS) / 4, is_store, (number - KINDS) % 4};
    return (struct access){HOLDS_INT + number, is_store, is_wide ? bytes[2] * 256u + bytes[3] : bytes[1]};
}

static bool takes_two(unsigned content) {
    return (content & HOLDS_MASK) == HOLDS_LONG || (content & HOLDS_MASK) == HOLDS_DOUBLE;
}

static void store(const struct flow *flow, struct access access, uint8_t *state, uint8_t value) {
    if (access.is_store && access.slot < flow->slots)
        state[access.slot] = value;
    if (access.is_store && takes_two(access.content) && access.slot + 1 < flow->slots)
        state[access.slot + 1] = 0;
}

static void flow_to(struct flow *flow, int64_t index, const uint8_t *state) {
    if (index < 0 || (size_t)index >= flow->code.size || flow->state_bytes > MOST_STATE_BYTES) {
        flow->is_covered = false;
        return;
    }
    uint8_t *known = flow->states[index];
    bool has_changed = !known;
    if (!known) {
        flow->states[index] = arena_copy(&flow->arena, state, flow->slots);
        flow->state_bytes += flow->slots;
    }
    for (size_t i = 0; known && i < flow->slots; i++) {
        uint8_t merged = flow->merge(known[i], state[i]);
        has_changed |= merged != known[i];
        known[i] = merged;
    }
    if (has_changed)
        VECTOR_PUSH(&flow->pending, index);
}

static int32_t big_endian_at(struct bytecode code, size_t index, int size) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | code.bytes[index + i];
    return size == 2 ? (int16_t)value : (int32_t)value;
}

/* Returns the length of the instruction if the next one can follow it, and else 0. */
static size_t flow_through(struct flow *flow, size_t index, uint8_t *state) {
    struct bytecode code = flow->code;
    size_t length = bytecode_length(code, index);
    unsigned opcode = length ? code.bytes[index] : OPCODE_JSR;
    if (opcode == OPCODE_JSR || opcode == OPCODE_JSR_W) {
        flow->is_covered = false;
        return 0;
    }
    VECTOR_EACH (handler, &flow->handlers) {
        if (index >= handler->start && index < handler->end)
            flow_to(flow, handler->target, state);
    }
    flow->apply(flow, index, state);
    if (opcode == OPCODE_TABLESWITCH || opcode == OPCODE_LOOKUPSWITCH) {
        size_t table = ALIGN_UP(index + 1, 4);
        flow_to(flow, (int64_t)index + big_endian_at(code, table, 4), state);
        for (size_t entry = table + 12; entry < index + length; entry += opcode == OPCODE_TABLESWITCH ? 4 : 8)
            flow_to(flow, (int64_t)index + big_endian_at(code, entry, 4), state);
        return 0;
    }
    if ((opcode >= OPCODE_IFEQ && opcode <= OPCODE_GOTO) || (opcode >= OPCODE_IFNULL && opcode <= OPCODE_GOTO_W))
        flow_to(flow, (int64_t)index + big_endian_at(code, index + 1, opcode == OPCODE_GOTO_W ? 4 : 2), state);
    bool ends = opcode == OPCODE_GOTO || opcode == OPCODE_GOTO_W || opcode == OPCODE_ATHROW;
    return ends || bytecode_returns(code, index) ? 0 : length;
}

/* `state` is that at `start`, and serves as scratch. Returns whether the code is covered. */
static bool run(struct vm *vm, const struct method *method, struct flow *flow, size_t start, uint8_t *state) {
    uint8_t *bytes = method_read_opcodes(vm, method);
    if (!bytes)
        return false;
    flow->code = (struct bytecode){bytes, method->code_size};
    flow->is_covered = method_read_handlers(vm, method, &flow->handlers);
    flow->states = memory_allocate(method->code_size, sizeof *flow->states);
    uint8_t *ways_in = bytecode_ways_in(flow->code);
    flow_to(flow, (int64_t)start, state);
    while (flow->is_covered && flow->pending.count) {
        size_t index = flow->pending.items[--flow->pending.count], length;
        memcpy(state, flow->states[index], flow->slots);
        while ((length = flow_through(flow, index, state))) {
            index += length;
            if (index >= flow->code.size || ways_in[index] & BYTECODE_BY_JUMP) {
                flow_to(flow, (int64_t)index, state);
                break;
            }
        }
    }
    VECTOR_FREE(&flow->handlers);
    VECTOR_FREE(&flow->pending);
    arena_free(&flow->arena);
    free(flow->states);
    free(ways_in);
    free(bytes);
    return flow->is_covered;
}

static uint8_t merge_contents(uint8_t a, uint8_t b) {
    return (a ^ b) & HOLDS_MASK ? HOLDS_NOTHING : a & b;
}

static void apply_contents(struct flow *flow, size_t index, uint8_t *state) {
    struct access access = access_at(flow->code, index);
    bool is_wanted = index == flow->wanted_index;
    for (size_t i = 0; is_wanted && i < flow->slots; i++)
        flow->result[i] = flow->has_result ? merge_contents(flow->result[i], state[i]) : state[i];
    flow->has_result |= is_wanted;
    store(flow, access, state, access.content);
    if (access.is_store && access.slot && access.slot <= flow->slots && takes_two(state[access.slot - 1]))
        state[access.slot - 1] = HOLDS_NOTHING;
    for (size_t i = 0; is_wanted && i < flow->slots; i++)
        flow->result[i] |= (flow->result[i] ^ state[i]) & HOLDS_MASK ? HOLDS_FOR_AN_INSTANT : 0;
}

static void mark_arguments(const struct method *method, uint8_t *contents, size_t count) {
    size_t slot = 0, length;
    if (!(method->access & ACC_STATIC) && count)
        contents[slot++] = HOLDS_REFERENCE | HOLDS_ARGUMENT;
    for (const char *type = method->signature + 1; slot < count && (length = descriptor_length(type)); type += length) {
        contents[slot] = slot_content_of(*type) | HOLDS_ARGUMENT;
        slot += descriptor_slots(*type);
    }
}

const struct local_slots *local_slots_at(struct vm *vm, const struct location *location) {
    const struct local_slots *known = map_get(&vm->snapshot.slots_by_location, (uintptr_t)location);
    if (known)
        return known;
    const struct method *method = location->method;
    bool is_native = method->access & ACC_NATIVE;
    size_t count = is_native ? method->parameter_slots : method->local_slots;
    struct flow flow = {.slots = count,
                        .merge = merge_contents,
                        .apply = apply_contents,
                        .wanted_index = location->bci,
                        .result = arena_allocate(snapshot_arena(vm), count + 1, 1)};
    uint8_t *state = memory_allocate(count + 1, 1);
    mark_arguments(method, is_native ? flow.result : state, count);
    struct local_slots *slots = ARENA_NEW(snapshot_arena(vm), struct local_slots);
    *slots = (struct local_slots){.count = count, .contents = flow.result};
    slots->is_known = is_native || (run(vm, method, &flow, 0, state) && flow.has_result);
    free(state);
    map_put(&vm->snapshot.slots_by_location, (uintptr_t)location, slots);
    return slots;
}

uint32_t local_slots_passed(struct vm *vm, const struct location *location) {
    struct local_slots *slots = (struct local_slots *)local_slots_at(vm, location);
    if (!slots->has_passed)
        slots->passed = pool_cache_argument_slots(vm, location);
    slots->has_passed = true;
    return slots->passed;
}

/* Here a state tells which slots may still hold what they held at the start. */
static uint8_t merge_liveness(uint8_t a, uint8_t b) {
    return a | b;
}

static void apply_liveness(struct flow *flow, size_t index, uint8_t *state) {
    struct access access = access_at(flow->code, index);
    if (access.content && !access.is_store && access.slot < flow->slots)
        flow->result[access.slot] |= state[access.slot];
    store(flow, access, state, 0);
}

bool local_slot_is_live(struct vm *vm, const struct location *location, uint32_t slot) {
    struct local_slots *slots = (struct local_slots *)local_slots_at(vm, location);
    if (!slots->is_known || slot >= slots->count)
        return false;
    if (!slots->is_live) {
        struct flow flow = {.slots = slots->count,
                            .merge = merge_liveness,
                            .apply = apply_liveness,
                            .result = arena_allocate(snapshot_arena(vm), slots->count, 1)};
        uint8_t *state = memset(memory_allocate(slots->count, 1), 1, slots->count);
        run(vm, location->method, &flow, location->bci, state);
        free(state);
        slots->is_live = flow.result;
    }
    return slots->is_live[slot];
}
