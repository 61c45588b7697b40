/*
 * The process that holds a paused target. It seizes and interrupts each thread, and lets them all go by ending: the
 * kernel then detaches them, whether it was asked to end, was killed, or ran out of its lease. No stop is ever consumed
 * with wait(), because that would clear the signal that a thread was about to receive; left alone, it is delivered on
 * detach. After a hold of a few threads it detaches them itself, with that signal, and stays for the next.
 */
#pragma once

#include "target/pause/lease.h"
#include "target/target.h"

struct tracer_request {
    enum {
        TRACER_PAUSE,
        TRACER_HOLD,  /* `thread_count` ids follow, as 64-bit words. */
        TRACER_CATCH, /* `thread_count` of struct quarry follow. After the answer come a bag's sizes and contents. */
        TRACER_NUDGE,
        TRACER_RELEASE,
        TRACER_END
    } kind;
    pid_t thread;
    size_t thread_count;
    uint64_t arrival; /* These two are for a catch. */
    double sent;
};

/* Sent for each request that does not end the tracer. A struct os_thread follows for each thread that has newly
 * stopped. */
struct tracer_answer {
    enum {
        TRACER_DONE,
        TRACER_NOT_NUDGED,
        TRACER_REFUSED, /* A thread could not be seized. */
        TRACER_NO_TIMER
    } result;
    pid_t other_tracer; /* Who has that thread, if anyone does. */
    int error_number;   /* Why there is no timer. */
    size_t thread_count;
};

/* In memory that both sides share. */
struct tracer_shared {
    struct lease lease;
    bool is_short_of_cpu;
    _Atomic bool ended_as_asked; /* Then the target was held from the first answer to the request to let go. */
    double released;             /* When the last thread of a hold was let go. */
    double unheld_seconds;       /* The part of a lease in which a catch held no thread. */
};

/* The whole life of a child that was forked for this, with every signal blocked. */
_Noreturn void tracer_run(const struct target *target, int socket, struct tracer_shared *shared);
