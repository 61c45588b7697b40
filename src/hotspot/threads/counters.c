#include "hotspot/threads/counters.h"

#include "classfile/bytecode.h"
#include "hotspot/gc/collector.h"
#include "hotspot/metadata/klass.h"
#include "hotspot/metadata/method_code.h"

enum {
    YOUNGEST_FRAMES = 6,
    MIRROR_BYTES = 512,
    OBJECT_BYTES = 64,
    /* All from iadd to dmul, and from dup to dup2_x2. */
    FIRST_ARITHMETIC = 96,
    LAST_ARITHMETIC = 107,
    FIRST_DUP = 89,
    LAST_DUP = 94
};

static bool adds_to_field(struct vm *vm, const struct method *method) {
    uint8_t *bytes = method && method->code_size ? method_read_opcodes(vm, method) : NULL;
    if (!bytes)
        return false;
    struct bytecode code = {bytes, method->code_size};
    bool has_sum = false, adds = false;
    BYTECODE_EACH(bci, code) {
        uint8_t opcode = bytes[bci];
        adds |= has_sum && (opcode == OPCODE_PUTSTATIC || opcode == OPCODE_PUTFIELD);
        has_sum = (opcode >= FIRST_ARITHMETIC && opcode <= LAST_ARITHMETIC) ||
                  (has_sum && opcode >= FIRST_DUP && opcode <= LAST_DUP);
    }
    free(bytes);
    return adds;
}

/* An address that leads nowhere is no damage to report. */
static uint64_t hash_memory(struct vm *vm, uint64_t address, size_t size) {
    struct buffer scratch = {0};
    const uint8_t *bytes = target_span(vm->target, address, &size, &scratch);
    uint64_t hash = bytes ? hash_bytes(bytes, size) : 0;
    buffer_free(&scratch);
    return hash;
}

uint64_t counters_hash(struct vm *vm, const struct stack *stack, const struct registers *registers) {
    uint64_t hash = 0, low, high;
    for (size_t i = 0; i < MIN_OF(stack->count, YOUNGEST_FRAMES); i++) {
        const struct method *method = stack->frames[i].location->method;
        if (adds_to_field(vm, method))
            hash += hash_memory(vm, klass_mirror(vm, method->holder), MIRROR_BYTES) | 1;
    }
    if (!hash)
        return 0;
    collector_find_bounds(vm, &low, &high);
    for (size_t i = 0; i < COUNT_OF(registers->value); i++) {
        if (registers->value[i] >= low && registers->value[i] < high)
            hash += hash_memory(vm, registers->value[i], OBJECT_BYTES);
    }
    return hash;
}
