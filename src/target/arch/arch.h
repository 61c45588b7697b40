/* What differs between CPUs, as far as native code goes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    REGISTER_COUNT = 32
};

struct registers {
    uint64_t pc;
    uint64_t value[REGISTER_COUNT]; /* By DWARF number. */
    uint32_t known;                 /* A bit for each value. Unwinding recovers only some. */
    uint64_t thread_pointer;
    bool pc_is_return_address; /* False in the frame that was running or was interrupted by a signal. */
};

struct arch {
    const char *name;
    int elf_machine;
    int sp_register, fp_register;
    uint32_t callee_saved;
    size_t general_registers_size; /* Of the kernel's NT_PRSTATUS register set. */
    void (*decode_registers)(const void *general_registers, struct registers *out);
};

extern const struct arch arch_x86_64;

/* NULL for a CPU that has no file here. */
const struct arch *arch_for_machine(int elf_machine);

static inline bool register_is_known(const struct registers *registers, unsigned number) {
    return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value) {
    registers->value[number] = value;
    registers->known |= 1u << number;
}
