/*
 * What differs between CPUs, as far as native code goes. Layouts are spelled out, so that any host reads any core. The
 * tables are constants, and nothing here reads a target.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCH_NAMES "x86-64, AArch64, little-endian PPC64 and RISC-V 64"

enum {
    REGISTER_COUNT = 32,
    MOST_GENERAL_REGISTERS = 64, /* Words of an NT_PRSTATUS register set. */
    LARGEST_CONTEXT = 1024,      /* Of any context_size. */
    CONTROL_BLOCK_BYTES = 2560   /* At least libc's record of a thread. */
};

struct registers {
    uint64_t pc;
    uint64_t value[REGISTER_COUNT]; /* By DWARF number. */
    uint32_t known;                 /* A bit for each value. Unwinding recovers only some. */
    uint64_t thread_pointer;
    uint64_t link; /* Where calls leave their return address; 0 on x86-64, and once unwinding has lost it. */
    bool pc_is_return_address; /* False in the frame that was running or was interrupted by a signal. */
};

struct system_call {
    long number;
    uint64_t arguments[4];
};

struct arch {
    const char *name;
    int elf_machine;
    int sp_register, fp_register;
    uint32_t callee_saved;
    bool has_back_chain;     /* The word at sp is always the caller's sp. It takes the place of a frame pointer. */
    uint64_t signature_bits; /* Those of a saved return address that may hold a signature. */

    size_t general_registers_size; /* Of the kernel's NT_PRSTATUS register set. */
    void (*decode_registers)(const void *general_registers, struct registers *out);
    /*
     * Whether a stopped thread is leaving a system call with EINTR, and making it call again instead. Both are NULL
     * where the kernel has dropped the call's first argument by then.
     */
    bool (*find_broken_call)(const void *general_registers, struct system_call *out);
    void (*restart_call)(void *general_registers);
    uint32_t thread_pointer_note; /* The register set that starts with the thread pointer; 0 if it is a general one. */
    int control_block;            /* From the thread pointer to the CONTROL_BLOCK_BYTES that hold the pthread_t. */

    size_t context_size; /* Of a ucontext_t, as far as decode_context() reads it. */
    void (*decode_context)(const void *context, struct registers *out);
    uint64_t signal_return_code; /* The first bytes of the code that signal handlers return to. */
    int context_above_sp;        /* Where the ucontext_t lies when they do. */
    int signal_info_above_sp[2]; /* And the siginfo_t; a second place is for kernels with another layout. */
};

extern const struct arch arch_x86_64, arch_aarch64, arch_ppc64, arch_riscv64;

/* NULL for a CPU that has no file here. */
const struct arch *arch_for_machine(int elf_machine);
const struct arch *arch_of_host(void);

static inline bool register_is_known(const struct registers *registers, unsigned number) {
    return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value) {
    registers->value[number] = value;
    registers->known |= 1u << number;
}

/* 0 if it is not known. */
static inline uint64_t register_value(const struct registers *registers, unsigned number) {
    return register_is_known(registers, number) ? registers->value[number] : 0;
}
