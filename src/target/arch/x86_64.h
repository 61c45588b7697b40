/* The registers of x86-64, for the files that decode its frames. */
#pragma once

/* DWARF numbers. */
enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    RSP,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    X86_64_REGISTERS
};
