/*
 * What differs between CPUs in HotSpot's frames. None of it is exported. The tables are constants. Choosing one needs
 * no pause and cannot fail; the hooks run under a pause.
 */
#pragma once

#include "hotspot/frames/frame.h"

/* In words from the fp of an interpreted frame. */
struct interpreter_slots {
    int sender_sp, last_sp, method, locals, bcp, monitors;
    int monitors_end; /* Not a slot but a place: the monitors lie below it. */
};

struct verified_release {
    int release;
    const char *collectors[3]; /* Their names; none stands for all. */
};

struct cpu {
    /* In words from the fp of an interpreted, entry or upcall frame. */
    int saved_fp, return_pc, caller_sp;
    /* In words from a frame's sp: what its callee saved for it. */
    int pc_from_sp, fp_from_sp;
    int link_words; /* How many such words a frame has. */

    /* JDK 9 added a slot that keeps the class of a running method alive. vm->runtime.slots picks one. */
    struct interpreter_slots slots, slots_of_jdk8;
    bool last_sp_is_free; /* It points below the last operand, not at it. */
    /* In words from the fp of an entry frame, where releases have had the address of its JavaCallWrapper. */
    int call_wrapper[2];
    int continuation_entry_header; /* The bytes of a ContinuationEntry before its fields. */

    /* Of generational ZGC. Without a fixed shift, the address starts above the remapped bit that is set. */
    unsigned z_address_shift;
    bool z_inverts_remapped_bits;

    /* What the tests hold against real JVMs, as docs/reference/support.md says. A release of 0 ends the list. */
    const struct verified_release *verified;

    /* The DWARF number of a register that HotSpot's debug data names, or -1. */
    int (*dwarf_register)(uint32_t vm_register);
    /* The target of the direct call that returns to this pc, or 0. */
    uint64_t (*call_target)(struct vm *vm, uint64_t return_pc);
    /* Whether the instruction is the poll for a safepoint with which a compiled loop ends its round. May be NULL. */
    bool (*is_poll)(struct vm *vm, uint64_t pc);
    /* The address that a function of the VM returns if that is all it does, or 0. May be NULL. */
    uint64_t (*returned_address)(struct vm *vm, uint64_t function);
    /* Whether an interpreted frame is in a call, to a frame that starts at its unextended sp. `callee` may be NULL. */
    bool (*is_calling)(struct frame_walk *walk, const struct frame *caller, const struct frame *callee);
    /* Offers the ways in which the top frame may lie at these registers, likeliest first, until one is accepted. */
    bool (*find_top_frame)(struct frame_walk *walk, const struct registers *registers, const struct code_site *site);
    const struct link_cpu *link; /* For link_register.c. */
};

extern const struct cpu cpu_x86_64, cpu_aarch64, cpu_ppc64, cpu_riscv64;

/* Sets the vm's cpu and slots. */
void cpu_choose(struct vm *vm);
/* Once the collector is known. */
void cpu_warn_if_unverified(struct vm *vm);
