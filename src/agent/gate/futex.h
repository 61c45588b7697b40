/* Waiting on a word. Unlike the JVM's monitors it ignores interrupts and suspension. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Sleeps if the word holds `value`, for at most `seconds` unless that is 0. May return early. */
static inline void futex_wait(atomic_uint *word, unsigned value, double seconds) {
    struct timespec limit = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, seconds > 0 ? &limit : NULL, NULL, 0);
}

static inline void futex_wait_while(atomic_uint *word, unsigned value) {
    while (*word == value)
        futex_wait(word, value, 0);
}

static inline void futex_wake(atomic_uint *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static inline void futex_set(atomic_uint *word, unsigned value) {
    *word = value;
    futex_wake(word);
}
