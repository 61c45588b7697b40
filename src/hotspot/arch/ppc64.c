/* A frame starts with its back chain and its own pc. Its fp is its caller's sp. */
#include "hotspot/arch/link_register.h"

enum {
    SP = 1,

    ADDI = 14,
    BRANCH = 18,
    BRANCH_TO_REGISTER = 19,
    LD = 58,
    STD = 62,

    BLR = 0x4e800020,
    BCTR = 0x4e800420,
    MTLR = 0x7c0803a6,
    STDUX_SP = 0x7c01016a,
    OR_INTO_SP = 0x7c010378,
    ADD_INTO_SP = 0x7c200214
};

static struct instruction decode(uint32_t code) {
    struct instruction found = {.length = 4};
    uint32_t opcode = code_bits(code, 31, 26), links = code & 1;
    bool writes_sp = code_bits(code, 25, 21) == SP, has_sp_as_base = code_bits(code, 20, 16) == SP;
    if (code == BLR) {
        found.effect = EFFECT_RETURNS;
    } else if (opcode == BRANCH || (code & ~links) == BCTR || (opcode == BRANCH_TO_REGISTER && links)) {
        found.effect = EFFECT_LEAVES;
    } else if (has_sp_as_base && ((opcode == ADDI && writes_sp) || (opcode == STD && code % 4 == 1))) { /* or stdu */
        found.effect = EFFECT_ADDS_TO_SP;
        found.added_to_sp = signed_code_bits(code & ~3, 15, 0);
    } else if ((writes_sp && (opcode == ADDI || opcode == LD)) || (code & 0xfc1f07ff) == STDUX_SP ||
               (code & 0xfc1f07ff) == OR_INTO_SP || (code & 0xffe007ff) == ADD_INTO_SP) {
        found.effect = EFFECT_SETS_SP;
    } else {
        found.loads_link = (code & 0xfc1fffff) == MTLR;
    }
    return found;
}

static uint64_t call_target(struct vm *vm, uint64_t return_pc) {
    uint32_t code = target_number(vm->target, return_pc - 4, 4);
    return (code & 0xfc000003) == (BRANCH << 26 | 1) ? return_pc - 4 + 4 * signed_code_bits(code, 25, 2) : 0;
}

static const struct link_cpu link = {.decode = decode, .bcp_register = 14, .sender_sp_registers = {21}};

static const struct verified_release verified[] = {{17, {"G1"}}, {0}};

const struct cpu cpu_ppc64 = {
    .saved_fp = 0,
    .return_pc = 2,
    .caller_sp = 0,
    .pc_from_sp = 2,
    .fp_from_sp = 0,
    .link_words = 4,
    .slots =
        {.sender_sp = -4, .last_sp = -7, .method = -13, .locals = -11, .bcp = -8, .monitors = -10, .monitors_end = -13},
    .slots_of_jdk8 =
        {.sender_sp = -4, .last_sp = -7, .method = -12, .locals = -11, .bcp = -8, .monitors = -10, .monitors_end = -12},
    .last_sp_is_free = true,
    .call_wrapper = {-4, -40}, /* Before JDK 25 the saved registers lie above it. */
    .continuation_entry_header = 96,
    .z_address_shift = 16,
    .verified = verified,
    .dwarf_register = link_dwarf_register,
    .call_target = call_target,
    .is_calling = link_is_calling,
    .find_top_frame = link_find_top_frame,
    .link = &link,
};
