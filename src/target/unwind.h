/*
 * Unwinding native frames by their .eh_frame. The thread must be stopped. Nothing is the caller's to free: unwind data
 * is kept with its module.
 */
#pragma once

#include "target/target.h"

enum unwind_result {
    UNWIND_CALLER,    /* The registers are now the caller's. */
    UNWIND_OUTERMOST, /* The thread started here. */
    UNWIND_FAILED,
};

enum unwind_result unwind_step(struct target *target, struct registers *registers);
/* The same for a pc that was just called and has run nothing. */
enum unwind_result unwind_step_from_call(struct target *target, struct registers *registers);
/* Where the siginfo_t lies, if these are the registers with which a signal handler returns. */
uint64_t unwind_signal_info(struct target *target, const struct registers *registers);
