/* Frames are those of AArch64, but for an fp that points above the return address instead of below it. */
#include "hotspot/arch/link_register.h"

enum {
    RA = 1,
    SP = 2,

    LOAD = 0x03,
    WITH_CONSTANT = 0x13,
    AUIPC = 0x17,
    WITH_REGISTER = 0x33,
    JALR = 0x67,
    JAL = 0x6f
};

static struct instruction decode_compressed(uint32_t code) {
    struct instruction found = {.length = 2};
    uint32_t form = code & 0xe003, destination = code_bits(code, 11, 7);
    int64_t sign = signed_code_bits(code, 12, 12);
    if (form == 0x8002 && destination && !code_bits(code, 6, 2)) { /* c.jr, c.jalr */
        found.effect = code == 0x8082 ? EFFECT_RETURNS : EFFECT_LEAVES;
    } else if (form == 0xa001) { /* c.j */
        found.effect = EFFECT_LEAVES;
    } else if (form == 0x6002) { /* c.ldsp */
        found.loads_link = destination == RA;
    } else if (form == 0x0001 && destination == SP) { /* c.addi */
        found.effect = EFFECT_ADDS_TO_SP;
        found.added_to_sp = sign * 32 + code_bits(code, 6, 2);
    } else if (form == 0x6001 && destination == SP) { /* c.addi16sp */
        found.effect = EFFECT_ADDS_TO_SP;
        found.added_to_sp = sign * 512 + (code_bits(code, 4, 3) << 7 | code_bits(code, 5, 5) << 6 |
                                          code_bits(code, 2, 2) << 5 | code_bits(code, 6, 6) << 4);
    } else if (form == 0x8002 && destination == SP) { /* c.mv, c.add */
        found.effect = EFFECT_SETS_SP;
    }
    return found;
}

static struct instruction decode(uint32_t code) {
    if (code_bits(code, 1, 0) != 3)
        return decode_compressed(code & 0xffff);
    struct instruction found = {.length = 4};
    uint32_t opcode = code_bits(code, 6, 0), destination = code_bits(code, 11, 7);
    if (opcode == JAL || opcode == JALR) {
        found.effect = code == 0x00008067 ? EFFECT_RETURNS : EFFECT_LEAVES;
    } else if (code_bits(code, 19, 0) == 0x10113) { /* addi sp, sp */
        found.effect = EFFECT_ADDS_TO_SP;
        found.added_to_sp = signed_code_bits(code, 31, 20);
    } else if (destination == SP && (opcode == WITH_CONSTANT || opcode == WITH_REGISTER || opcode == LOAD)) {
        found.effect = EFFECT_SETS_SP;
    } else {
        found.loads_link = opcode == LOAD && destination == RA;
    }
    return found;
}

static uint64_t call_target(struct vm *vm, uint64_t return_pc) {
    uint32_t code = target_number(vm->target, return_pc - 4, 4);
    if (code_bits(code, 11, 0) == (RA << 7 | JAL))
        return return_pc - 4 + signed_code_bits(code, 31, 31) * (1 << 20) +
               (code_bits(code, 19, 12) << 12 | code_bits(code, 20, 20) << 11 | code_bits(code, 30, 21) << 1);
    /* From JDK 24 a call loads its target from a word behind the method's code. */
    uint32_t upper = target_number(vm->target, return_pc - 12, 4), load = target_number(vm->target, return_pc - 8, 4);
    if (code_bits(code, 6, 0) != JALR || code_bits(upper, 6, 0) != AUIPC || code_bits(load, 6, 0) != LOAD)
        return 0;
    return vm_word(vm, return_pc - 12 + signed_code_bits(upper, 31, 12) * 4096 + signed_code_bits(load, 31, 20));
}

/* The caller's sp comes in x19, or in early releases x30, and leaves in x6 or x20. */
static const struct link_cpu link = {.decode = decode, .bcp_register = 22, .sender_sp_registers = {19, 30, 6, 20}};

static const struct verified_release verified[] = {{21, {"Parallel", "G1"}}, {25, {"Serial", "Generational ZGC"}}, {0}};

const struct cpu cpu_riscv64 = {
    .saved_fp = -2,
    .return_pc = -1,
    .caller_sp = 0,
    .pc_from_sp = -1,
    .fp_from_sp = -2,
    .link_words = 2,
    .slots =
        {.sender_sp = -3, .last_sp = -4, .method = -5, .locals = -10, .bcp = -11, .monitors = -12, .monitors_end = -12},
    .call_wrapper = {-10},
    .continuation_entry_header = 8,
    .z_address_shift = 16,
    .verified = verified,
    .dwarf_register = link_dwarf_register,
    .call_target = call_target,
    .is_calling = link_is_calling,
    .find_top_frame = link_find_top_frame,
    .link = &link,
};
