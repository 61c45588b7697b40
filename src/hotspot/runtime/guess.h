/* Reads that follow words which may be no pointers. What they fail at is no damage, so it is neither counted nor told.
 */
#pragma once

#include "hotspot/runtime/vm.h"

struct guess {
    struct warnings ignored, *warnings;
    uint64_t faults, losses;
};

/* The struct must stay where it is until guess_end(). */
static inline void guess_begin(struct vm *vm, struct guess *guess) {
    *guess =
        (struct guess){.warnings = vm->warnings, .faults = vm->target->fault_count, .losses = vm->target->loss_count};
    vm->warnings = &guess->ignored;
}

static inline void guess_end(struct vm *vm, struct guess *guess) {
    vm->warnings = guess->warnings;
    vm->target->fault_count = guess->faults;
    vm->target->loss_count = guess->losses;
    warnings_free(&guess->ignored);
}
