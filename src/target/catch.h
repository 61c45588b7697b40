/*
 * Catching the threads of a process that are running at this instant. The tracer itself looks, stops such a thread,
 * copies its registers and stack, and lets it go, so a stop lasts some tens of microseconds. A thread that is asleep is
 * never touched. The bound and the ways out are those of a pause.
 */
#pragma once

#include "target/target.h"

enum catch_rule {
    CATCH_NEVER, /* Just read its clock. */
    CATCH_ON_CPU,
    CATCH_RUNNABLE, /* Also if it waits for a CPU, which the catch then waits for too. */
};

struct quarry {
    uint64_t record, record_size; /* Further memory to copy, or 0. */
    uint64_t stack_high;          /* 0 if it is not known. */
    pid_t id;
    uint16_t rule;       /* enum catch_rule */
    uint16_t stays_held; /* If it is caught, the hunt ends there, and it is held until target_release(). */
};

struct sighting {
    uint64_t nanoseconds; /* Of CPU, as its thread_clock gives them. */
    bool has_ended;
};

struct caught_thread {
    size_t quarry; /* Its index. */
    struct registers registers;
    bool is_in_system_call;                  /* False on CPUs whose registers do not tell. */
    uint64_t stack, stack_size, record_size; /* What was copied. */
    size_t bytes;                            /* Where the record starts in the bag. The stack follows it. */
    bool is_held;                            /* Only the last can be. */
};

struct bag {
    VECTOR(struct sighting) sightings; /* In step with the first of the quarry. */
    VECTOR(struct caught_thread) catches;
    struct buffer bytes;
};

/*
 * Replaces the bag's contents. The hunt ends early after a few catches, and so may leave sightings out; after a failure
 * there are none. `arrival` is the caller's thread_clocks_arrival().
 */
struct error *target_catch(struct target *target, const struct quarry *quarry, size_t count, uint64_t arrival,
                           struct bag *bag) MUST_USE;

static inline bool bag_holds_thread(const struct bag *bag) {
    return bag->catches.count && VECTOR_LAST(&bag->catches)->is_held;
}

static inline void bag_empty(struct bag *bag) {
    bag->sightings.count = bag->catches.count = bag->bytes.length = 0;
}

static inline void bag_free(struct bag *bag) {
    VECTOR_FREE(&bag->sightings);
    VECTOR_FREE(&bag->catches);
    buffer_free(&bag->bytes);
}
