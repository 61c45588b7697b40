/*
 * How long the collector holds the program, and why, from a JVM that runs. The figures are those of its performance
 * counters. A pause that is still going on, and any pause of a JVM without counters, is timed by the looks themselves.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/load.h"

enum {
    MOST_COLLECTORS = 4
};

struct pause_meter {
    uint64_t times[MOST_COLLECTORS], cause, last_cause; /* Where the counters are; 0 for those that the JVM lacks. */
    double ticks_per_second;

    /* At the last look. */
    double looked, counted_seconds;
    double seconds_ahead; /* Of a pause that the counters do not have yet. */
    double uncounted;     /* Has passed since the counters last moved, and was put down to no pause. */
    uint32_t collections;
    bool is_collecting;
};

struct pause_meter pause_meter_open(struct vm *vm);
/* Adds what has happened since the last look. It reads a few words, so the cache of pages must be fresh. */
void pause_meter_look(struct pause_meter *meter, struct vm *vm, struct collector_load *load, struct arena *arena);
