#include "hotspot/arch/link_register.h"

enum {
    LR = 30,
    SP = 31
};

static struct instruction decode(uint32_t code) {
    struct instruction found = {.length = 4};
    bool writes_sp = code_bits(code, 4, 0) == SP, reads_sp = code_bits(code, 9, 5) == SP;
    if (code == 0xd65f03c0) {
        found.effect = EFFECT_RETURNS;
    } else if (code_bits(code, 30, 26) == 0x05 || code_bits(code, 31, 25) == 0x6b) { /* b, bl; br, blr */
        found.effect = EFFECT_LEAVES;
    } else if ((code & 0xbf800000) == 0x91000000 && writes_sp) { /* add or sub with a constant */
        int64_t amount = (int64_t)code_bits(code, 21, 10) << 12 * code_bits(code, 22, 22);
        found.effect = reads_sp ? EFFECT_ADDS_TO_SP : EFFECT_SETS_SP;
        found.added_to_sp = !reads_sp ? 0 : code_bits(code, 30, 30) ? -amount : amount;
    } else if (((code & 0xbfe00000) == 0x8b200000 || (code & 0xff800000) == 0x92000000) && writes_sp) {
        found.effect = EFFECT_SETS_SP;            /* add or sub with a register; and */
    } else if (code_bits(code, 31, 25) == 0x54) { /* ldp or stp, which may move their base */
        found.loads_link = code_bits(code, 22, 22) && code_bits(code, 14, 10) == LR;
        if (reads_sp && code_bits(code, 23, 23)) {
            found.effect = EFFECT_ADDS_TO_SP;
            found.added_to_sp = 8 * signed_code_bits(code, 21, 15);
        }
    }
    return found;
}

static uint64_t call_target(struct vm *vm, uint64_t return_pc) {
    uint32_t code = target_number(vm->target, return_pc - 4, 4);
    return code_bits(code, 31, 26) == 0x25 ? return_pc - 4 + 4 * signed_code_bits(code, 25, 0) : 0; /* bl */
}

/* The caller's sp comes in r13, or from JDK 20 in r19, and leaves in r9 or r20. */
static const struct link_cpu link = {.decode = decode, .bcp_register = 22, .sender_sp_registers = {19, 13, 9, 20}};

static const struct verified_release verified[] = {
    {17, {"G1"}}, {21, {"Parallel", "G1"}}, {25, {"Serial", "Generational ZGC"}}, {0}};

const struct cpu cpu_aarch64 = {
    .saved_fp = 0,
    .return_pc = 1,
    .caller_sp = 2,
    .pc_from_sp = -1,
    .fp_from_sp = -2,
    .link_words = 2,
    .slots =
        {.sender_sp = -1, .last_sp = -2, .method = -3, .locals = -8, .bcp = -9, .monitors = -10, .monitors_end = -10},
    .slots_of_jdk8 =
        {.sender_sp = -1, .last_sp = -2, .method = -3, .locals = -6, .bcp = -7, .monitors = -8, .monitors_end = -8},
    .call_wrapper = {-8},
    .continuation_entry_header = 8,
    .z_address_shift = 16,
    .z_inverts_remapped_bits = true,
    .verified = verified,
    .dwarf_register = link_dwarf_register,
    .call_target = call_target,
    .is_calling = link_is_calling,
    .find_top_frame = link_find_top_frame,
    .link = &link,
};
