#include "target/arch/arch.h"

#include <elf.h>
#include <string.h>

enum {
    FP = 29,
    LR = 30,
    SP = 31,
    SLOT_PC = 32, /* The kernel's user_pt_regs starts with the registers in their DWARF order. */
    SLOT_COUNT = 34,
    CONTEXT_REGISTERS = 184
};

static void decode_registers(const void *general_registers, struct registers *out) {
    uint64_t slots[SLOT_COUNT];
    memcpy(slots, general_registers, sizeof slots);
    *out = (struct registers){.pc = slots[SLOT_PC], .known = UINT32_MAX, .link = slots[LR]};
    memcpy(out->value, slots, sizeof out->value);
}

static void decode_context(const void *context, struct registers *out) {
    decode_registers((const char *)context + CONTEXT_REGISTERS, out);
}

const struct arch arch_aarch64 = {
    .name = "AArch64",
    .elf_machine = EM_AARCH64,
    .sp_register = SP,
    .fp_register = FP,
    .callee_saved = 0x7ff << 19, /* x19 to x29 */
    .signature_bits = UINT64_C(0xffff) << 48,
    .general_registers_size = SLOT_COUNT * sizeof(uint64_t),
    .decode_registers = decode_registers,
    .thread_pointer_note = NT_ARM_TLS,
    .control_block = -CONTROL_BLOCK_BYTES,
    .context_size = CONTEXT_REGISTERS + SLOT_COUNT * sizeof(uint64_t),
    .decode_context = decode_context,
    .signal_return_code = 0xd4000001d2801168, /* mov x8, #139; svc #0 */
    .context_above_sp = 128,
};
