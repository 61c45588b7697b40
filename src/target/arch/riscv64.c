#include "target/arch/arch.h"

#include <elf.h>
#include <string.h>

enum {
    RA = 1,
    SP = 2,
    TP = 4,
    FP = 8,
    CONTEXT_REGISTERS = 176
};

/* The kernel's user_regs_struct has the registers in their DWARF order, with the pc in the place of x0. */
static void decode_registers(const void *general_registers, struct registers *out) {
    uint64_t slots[REGISTER_COUNT];
    memcpy(slots, general_registers, sizeof slots);
    *out = (struct registers){.pc = slots[0], .thread_pointer = slots[TP], .link = slots[RA]};
    for (int number = 1; number < REGISTER_COUNT; number++)
        register_set(out, number, slots[number]);
}

static void decode_context(const void *context, struct registers *out) {
    decode_registers((const char *)context + CONTEXT_REGISTERS, out);
}

const struct arch arch_riscv64 = {
    .name = "RISC-V 64",
    .elf_machine = EM_RISCV,
    .sp_register = SP,
    .fp_register = FP,
    .callee_saved = 3 << 8 | 0x3ff << 18, /* x8, x9 and x18 to x27 */
    .general_registers_size = REGISTER_COUNT * sizeof(uint64_t),
    .decode_registers = decode_registers,
    .control_block = -CONTROL_BLOCK_BYTES,
    .context_size = CONTEXT_REGISTERS + REGISTER_COUNT * sizeof(uint64_t),
    .decode_context = decode_context,
    .signal_return_code = 0x0000007308b00893, /* li a7, 139; ecall */
    .context_above_sp = 128,
};
