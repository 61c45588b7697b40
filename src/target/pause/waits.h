/* What a stop does to a thread that sleeps in a system call of this machine. */
#pragma once

#include "target/arch/arch.h"

enum wait_kind {
    WAIT_GOES_ON,     /* The kernel takes it up again, with the time that is left. */
    WAIT_CAN_RESTART, /* It may fail with EINTR, and has then done nothing. */
    WAIT_IS_TIMER,    /* The same, but to start it anew would make it late by as long as it has slept. */
    WAIT_IS_UNKNOWN
};

enum wait_kind wait_kind_of(const struct system_call *call);
