/*
 * What the CPUs share whose calls leave the return address in a register: AArch64, PPC64 and RISC-V. Under a pause. A
 * hook that cannot tell returns false, and adds no frame to the walk.
 */
#pragma once

#include "hotspot/arch/cpu.h"

struct instruction {
    enum {
        EFFECT_NONE,
        EFFECT_ADDS_TO_SP,
        EFFECT_SETS_SP, /* To something that the instruction does not tell. */
        EFFECT_LEAVES,  /* A call, or a jump that is always taken. */
        EFFECT_RETURNS,
    } effect;
    int64_t added_to_sp;
    bool loads_link;
    unsigned length;
};

struct link_cpu {
    struct instruction (*decode)(uint32_t code);
    int bcp_register;
    /* Where the interpreter and the adapters have the caller's sp between two frames, likeliest first. 0 ends them. */
    int sender_sp_registers[5];
};

/* The hooks of struct cpu. */
int link_dwarf_register(uint32_t vm_register);
bool link_is_calling(struct frame_walk *walk, const struct frame *caller, const struct frame *callee);
bool link_find_top_frame(struct frame_walk *walk, const struct registers *registers, const struct code_site *site);

/* Bits `low` to `high` of an instruction, as they are or as a signed number. */
static inline uint32_t code_bits(uint32_t code, unsigned high, unsigned low) {
    return code << (31 - high) >> (31 - high + low);
}

static inline int64_t signed_code_bits(uint32_t code, unsigned high, unsigned low) {
    return (int32_t)(code << (31 - high)) >> (31 - high + low);
}
