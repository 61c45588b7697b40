/* What differs between CPUs in HotSpot's frames. None of it is exported. */
#pragma once

#include "hotspot/frame.h"

struct cpu {
    /* In words from the fp of an interpreted, entry or upcall frame. */
    int saved_fp, return_pc, caller_sp;
    /* In words from the fp of an interpreted frame. The last three lie one further where frames hold a mirror. */
    int sender_sp, last_sp, method, locals, bcp, monitors;
    /* In words from a frame's sp: what its callee saved for it. */
    int pc_below_sp, fp_below_sp;

    /* The DWARF number of a register that HotSpot's debug data names, or -1. */
    int (*dwarf_register)(uint32_t vm_register);
    /* The target of the direct call that returns to this pc, or 0. */
    uint64_t (*call_target)(struct vm *vm, uint64_t return_pc);
    /* Offers the ways in which the top frame may lie at these registers, likeliest first, until one is accepted. */
    bool (*find_top_frame)(struct frame_walk *walk, const struct registers *registers, const struct code_site *site);
};

extern const struct cpu cpu_x86_64;

const struct cpu *cpu_for(const struct arch *arch);
