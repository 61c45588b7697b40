/*
 * Undoing what the JVM does to bytecodes. Linking turns indexes into the constant pool into indexes into its cache,
 * the interpreter replaces opcodes with quicker ones, and a debugger plants breakpoints.
 */
#include "classfile/opcodes.h"
#include "hotspot/metadata/class_files/rebuild.h"
#include "hotspot/metadata/pool_cache.h"

/* Returns an index into the constant pool, or 0. */
static uint16_t from_references(struct rebuild *rebuild, uint32_t reference) {
    struct vm *vm = rebuild->vm;
    uint64_t holder = vm_has(vm, VM_POOL_REFERENCE_MAP) ? rebuild->pool_address : rebuild->cache;
    struct vm_array map = rebuild_array(rebuild, vm_get(vm, holder, VM_REFERENCE_MAP), 2, UINT16_MAX);
    return reference < map.length ? rebuild_u2(rebuild, map.elements + reference * 2) : 0;
}

static void put_index(uint8_t *instruction, uint16_t index) {
    instruction[1] = index >> 8;
    instruction[2] = (uint8_t)index;
}

/* The JVM's own indexes have the low byte first. */
static void restore_operand(struct rebuild *rebuild, uint8_t *instruction, uint8_t opcode_in_memory) {
    uint8_t opcode = instruction[0];
    if (opcode_in_memory == QUICK_LDC) {
        uint16_t index = from_references(rebuild, instruction[1]);
        instruction[1] = index <= UINT8_MAX ? index : 0;
    } else if (opcode_in_memory == QUICK_LDC_W) {
        put_index(instruction, from_references(rebuild, instruction[1] | instruction[2] << 8));
    } else if (opcode >= OPCODE_GETSTATIC && opcode <= OPCODE_INVOKEDYNAMIC) {
        put_index(instruction, pool_cache_original_index(rebuild->vm, rebuild->cache, opcode, instruction + 1));
        if (opcode == OPCODE_INVOKEDYNAMIC)
            instruction[3] = instruction[4] = 0;
    }
}

static bool has_fitting_operand(const struct rebuild *rebuild, const uint8_t *instruction) {
    uint8_t opcode = instruction[0];
    bool loads_constant = opcode == OPCODE_LDC || opcode == OPCODE_LDC_W;
    if (!loads_constant && (opcode < OPCODE_GETSTATIC || opcode > OPCODE_INVOKEDYNAMIC))
        return true;
    size_t index = opcode == OPCODE_LDC ? instruction[1] : instruction[1] << 8 | instruction[2];
    enum constant_tag tag = pool_builder_at(&rebuild->pool, index)->tag;
    if (loads_constant)
        return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
               (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
    if (opcode == OPCODE_INVOKEDYNAMIC)
        return tag == CONSTANT_INVOKE_DYNAMIC;
    return opcode <= OPCODE_PUTFIELD ? tag == CONSTANT_FIELD
                                     : tag == CONSTANT_METHOD || tag == CONSTANT_INTERFACE_METHOD;
}

void rebuild_bytecodes(struct rebuild *rebuild, uint16_t name, uint16_t descriptor, uint8_t *code, size_t size) {
    for (size_t bci = 0, length; bci < size; bci += length) {
        uint8_t opcode = code[bci] == QUICK_BREAKPOINT
                             ? opcode_under_breakpoint(rebuild->vm, rebuild->klass, name, descriptor, bci)
                             : code[bci];
        opcode = unexported_renumber_opcode(rebuild->vm, opcode);
        code[bci] = unexported_standard_opcode(opcode);
        length = code[bci] <= OPCODE_JSR_W ? bytecode_length((struct bytecode){code, size}, bci) : 0;
        if (length && rebuild->cache)
            restore_operand(rebuild, code + bci, opcode);
        if (!length || !has_fitting_operand(rebuild, code + bci) || (!rebuild->cache && opcode != code[bci])) {
            rebuild_fail(rebuild, "its bytecodes are damaged, or the JVM was in the middle of linking it");
            return;
        }
    }
}
