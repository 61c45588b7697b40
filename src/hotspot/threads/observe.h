/*
 * Making an observation of a vm. The caller frees it, and it holds its snapshot until then. What cannot be read is
 * marked in it.
 */
#pragma once

#include "hotspot/gc/heap_use.h"
#include "hotspot/threads/safepoint.h"

/* Where the JVM keeps what no table describes. */
struct observed_variables {
    uint64_t crash;
    struct safepoint_variables safepoint;
};

/* Needs no pause. */
struct observed_variables observe_find_variables(struct vm *vm);
/* Under a pause. Calls `inspect` once `out` is filled. Returns what observe_complete() needs. */
struct safepoint_state observe_paused(struct vm *vm, const struct observed_variables *variables,
                                      struct observation *out,
                                      void (*inspect)(void *context, struct inspector *inspector), void *context);
/* After the pause: adds the names that take long to find. */
void observe_complete(struct vm *vm, const struct safepoint_state *safepoint, struct observation *out);

struct vm_probe {
    struct probe probe;
    struct vm *vm;
};

/* It needs no closing. */
struct vm_probe vm_probe_of(struct vm *vm);
