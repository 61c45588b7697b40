#include "target/arch/x86_64.h"

#include "target/arch/arch.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

/* Positions in the kernel's user_regs_struct and ucontext_t. */
enum {
    SLOT_SYSTEM_CALL = 15,
    SLOT_RIP = 16,
    SLOT_FS_BASE = 21,
    SLOT_COUNT = 27,
    CONTEXT_REGISTERS = 40,
    CONTEXT_SLOT_RIP = 16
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

static bool find_broken_call(const void *general_registers, struct system_call *out) {
    const uint64_t *slots = general_registers;
    *out = (struct system_call){(long)slots[SLOT_SYSTEM_CALL],
                                {slots[slot_of[RDI]], slots[slot_of[RSI]], slots[slot_of[RDX]], slots[slot_of[R10]]}};
    return out->number >= 0 && (int64_t)slots[slot_of[RAX]] == -EINTR;
}

static void restart_call(void *general_registers) {
    enum {
        RESTART_UNLESS_HANDLED = 514 /* The kernel's ERESTARTNOHAND: a real signal still gives EINTR. */
    };
    ((uint64_t *)general_registers)[slot_of[RAX]] = (uint64_t)-RESTART_UNLESS_HANDLED;
}

static void decode_context(const void *context, struct registers *out) {
    static const uint8_t in_order[] = {R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP};
    uint64_t slots[CONTEXT_SLOT_RIP + 1];
    memcpy(slots, (const char *)context + CONTEXT_REGISTERS, sizeof slots);
    *out = (struct registers){.pc = slots[CONTEXT_SLOT_RIP]};
    for (size_t slot = 0; slot < sizeof in_order; slot++)
        register_set(out, in_order[slot], slots[slot]);
}

const struct arch arch_x86_64 = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .sp_register = RSP,
    .fp_register = RBP,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .general_registers_size = SLOT_COUNT * sizeof(uint64_t),
    .decode_registers = decode_registers,
    .find_broken_call = find_broken_call,
    .restart_call = restart_call,
    .context_size = CONTEXT_REGISTERS + (CONTEXT_SLOT_RIP + 1) * sizeof(uint64_t),
    .decode_context = decode_context,
    .signal_return_code = 0x0f0000000fc0c748, /* mov rax, 15; syscall */
    .signal_info_above_sp = {304},
};
