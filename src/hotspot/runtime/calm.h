/*
 * Whether a running JVM has left its objects, code and classes where they were. Most collectors move and unload them
 * only at safepoints, which the JVM counts. Of the others it is known that their threads have slept. These need no
 * pause, and stop nothing.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "target/sleepers.h"

struct calm {
    struct vm *vm;
    uint64_t safepoints_begun, safepoint_time; /* The addresses of these counters, or 0. */
    uint64_t events;
    struct sleepers sleepers;
    VECTOR(struct sleeper *) watched;
    struct sleeper *pacer;
};

/* False if this JVM or kernel gives no means to tell. Close it then too. */
bool calm_open(struct calm *calm, struct vm *vm);
void calm_close(struct calm *calm);
/* Waits for a moment between collections, and starts to watch there. False if none has come by the deadline. */
bool calm_await(struct calm *calm, double deadline);
/* Since then. */
bool calm_has_lasted(struct calm *calm);
/* Whether a stop-the-world collection is under way right now. */
bool calm_is_collecting(struct vm *vm);
