#include "target/arch/x86_64.h"

#include "target/arch/arch.h"

#include <elf.h>
#include <string.h>

/* Positions in the kernel's user_regs_struct, spelled out so that any host can read these cores. */
enum {
    SLOT_RIP = 16,
    SLOT_FS_BASE = 21,
    SLOT_COUNT = 27
};
static const uint8_t slot_of[X86_64_REGISTERS] = {
    [R15] = 0, [R14] = 1, [R13] = 2,  [R12] = 3,  [RBP] = 4,  [RBX] = 5,  [R11] = 6,  [R10] = 7,
    [R9] = 8,  [R8] = 9,  [RAX] = 10, [RCX] = 11, [RDX] = 12, [RSI] = 13, [RDI] = 14, [RSP] = 19,
};

static void decode_registers(const void *general_registers, struct registers *out) {
    uint64_t slots[SLOT_COUNT];
    memcpy(slots, general_registers, sizeof slots);
    *out = (struct registers){.pc = slots[SLOT_RIP], .thread_pointer = slots[SLOT_FS_BASE]};
    for (int number = 0; number < X86_64_REGISTERS; number++)
        register_set(out, number, slots[slot_of[number]]);
}

const struct arch arch_x86_64 = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .sp_register = RSP,
    .fp_register = RBP,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .general_registers_size = SLOT_COUNT * sizeof(uint64_t),
    .decode_registers = decode_registers,
};
