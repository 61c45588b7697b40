/* A signal that ends a process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As the kernel's siginfo_t has it. */
struct fatal_signal {
    int number;       /* 0 if there is none. */
    int code;         /* Above 0 if the kernel raised it. Then the address counts, and otherwise the sender. */
    bool lacks_cause; /* The core gives just the number. */
    pid_t thread, sender;
    uint64_t address;
};
