/* Little-endian, with the ELFv2 ABI. */
#include "target/arch/arch.h"

#include <elf.h>
#include <string.h>

enum {
    SP = 1,
    TP = 13,
    SLOT_NIP = 32, /* The kernel's pt_regs starts with the registers in their DWARF order. */
    SLOT_LINK = 36,
    SLOT_COUNT = 48,
    CONTEXT_REGISTERS = 232,
    THREAD_POINTER_BIAS = 0x7000
};

static void decode_registers(const void *general_registers, struct registers *out) {
    uint64_t slots[SLOT_COUNT];
    memcpy(slots, general_registers, sizeof slots);
    *out = (struct registers){
        .pc = slots[SLOT_NIP], .known = UINT32_MAX, .thread_pointer = slots[TP], .link = slots[SLOT_LINK]};
    memcpy(out->value, slots, sizeof out->value);
}

static void decode_context(const void *context, struct registers *out) {
    decode_registers((const char *)context + CONTEXT_REGISTERS, out);
}

const struct arch arch_ppc64 = {
    .name = "PPC64",
    .elf_machine = EM_PPC64,
    .sp_register = SP,
    .fp_register = SP,
    .callee_saved = UINT32_MAX << 14, /* r14 to r31 */
    .has_back_chain = true,
    .general_registers_size = SLOT_COUNT * sizeof(uint64_t),
    .decode_registers = decode_registers,
    .control_block = -THREAD_POINTER_BIAS - CONTROL_BLOCK_BYTES,
    .context_size = CONTEXT_REGISTERS + SLOT_COUNT * sizeof(uint64_t),
    .decode_context = decode_context,
    .signal_return_code = 0x380000ac38210080, /* addi r1, r1, 128; li r0, 172 */
    .context_above_sp = 128,
    .signal_info_above_sp = {1888, 3584}, /* Support for transactional memory adds a second context. */
};
