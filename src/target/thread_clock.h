/*
 * How long one thread of a process has run, and whether it is running at this instant. None of it needs a stop. Files
 * stay open while descriptors last, so that a reading of the clock takes about a microsecond. `folder` is from
 * procfs_open_threads().
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct thread_clock {
    pid_t id;
    int files[3];
    uint64_t nanoseconds; /* For a thread that is running, it lags by up to one tick of the kernel. */
    uint64_t turns;       /* On a CPU; 0 where the kernel does not count them. */
};

enum thread_place {
    PLACE_ASLEEP,
    PLACE_QUEUED,    /* It waits for a CPU. */
    PLACE_DISPLACED, /* The same, and it was running until we took its CPU. */
    PLACE_ON_CPU,
};

/*
 * A thread of ours that gets a CPU later than this after it was woken has not taken that CPU at a random point. It had
 * to wait for one at which the kernel looks for other work, such as certain system calls.
 */
static const double TIMELY_SECONDS = 150e-6;

/* Whether the kernel tells a thread that runs from one that waits for a CPU. Otherwise both are PLACE_ON_CPU. */
bool thread_clocks_are_exact(void);
/* Stands for the moment at which the calling thread got its CPU. Call it first thing after waking. 0 if not known. */
uint64_t thread_clocks_arrival(void);

struct thread_clock thread_clock_of(pid_t id);
void thread_clock_close(struct thread_clock *clock);
/* False if the thread has ended. The clock then keeps its values. */
bool thread_clock_read(int folder, struct thread_clock *clock);
/* The part of its time that it has spent outside the kernel, in steps of 10 ms. 0 if it has ended. */
uint64_t thread_clock_user_nanoseconds(int folder, const struct thread_clock *clock);
/* Right after a reading of the clock. The arrivals are those of our own threads that may have displaced it. */
enum thread_place thread_clock_place(int folder, struct thread_clock *clock, const uint64_t arrivals[2]);
