/*
 * The bound on a pause. The tracer holds the process only under a lease, which it extends for as long as the reader
 * gets on with its work. A timer in the kernel kills the tracer when the lease runs out, so the bound holds even if no
 * thread of jloupe's can run.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

/* Lies in memory that the reader and the tracer share. Times are those of clock_seconds(). */
struct lease {
    pid_t reader, reading_thread;
    double fixed_seconds; /* The user's limit, or 0 for one that follows the work. */
    double idle_seconds;  /* By how much that one may exceed the work. */

    /* The tracer writes the rest. */
    _Atomic double end; /* The process is held at least until then. */
    double started, last_renewed;
    double cpu_seconds;     /* Of both processes, when it was last renewed. */
    double earned_seconds;  /* The part of the pause that was work. */
    double excused_seconds; /* Spent waiting for threads to stop. */
    double disk_seconds;    /* Spent by the reader waiting for a disk. */
    clockid_t reader_clock;
    timer_t timer;
    bool has_timer;
};

enum {
    LEASE_RENEWAL_MILLISECONDS = 20
};

/* In the reading thread. Fails if JLOUPE_MAX_PAUSE is not a time. */
struct error *lease_prepare(struct lease *lease, pid_t target);
/* In the tracer, before it stops anything. On failure errno tells why. */
bool lease_start(struct lease *lease);
/* In the tracer, once it has let go of every thread. It can then start another. */
void lease_give_up(struct lease *lease);
/* In the tracer, at least every LEASE_RENEWAL_MILLISECONDS. Ends the tracer at once if the reader is stopped. */
void lease_renew(struct lease *lease);
/* In the tracer: it waited this long for a thread that has not stopped yet, which is not the reader's fault. */
void lease_excuse(struct lease *lease, double seconds);
/* In the reader, once the tracer has ended unasked: why, and the remedy. */
struct error *lease_explain_end(const struct lease *lease, const char *target_name, bool reader_was_stopped);
