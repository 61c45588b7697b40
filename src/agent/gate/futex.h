/*
 * Waiting on a 32-bit value, for any thread. Unlike the JVM's monitors it ignores interrupts and suspension. A wait's
 * result is not looked at, since every caller checks the value again.
 */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Sleeps if the futex holds `value`, for at most `seconds` unless that is 0. May return early. */
static inline void futex_wait(atomic_uint *futex, unsigned value, double seconds) {
    struct timespec limit = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    syscall(SYS_futex, futex, FUTEX_WAIT_PRIVATE, value, seconds > 0 ? &limit : NULL, NULL, 0);
}

static inline void futex_wait_while(atomic_uint *futex, unsigned value) {
    while (*futex == value)
        futex_wait(futex, value, 0);
}

static inline void futex_wake(atomic_uint *futex) {
    syscall(SYS_futex, futex, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static inline void futex_set(atomic_uint *futex, unsigned value) {
    *futex = value;
    futex_wake(futex);
}
