/*
 * Looking at a JVM in trouble, once or over time. Each observation is one reading, as evidence.h describes. An
 * inspector or a probe is valid during the call that gets it.
 */
#pragma once

#include "evidence/evidence.h"
#include "model/observation.h"

/*
 * Calls `inspect` with `out` filled, while no object has moved since. The process runs meanwhile, so `inspect` is
 * called again, with a new `out`, if the reading has to start anew. Free `out` on failure too.
 */
struct error *evidence_observe(struct evidence *evidence, struct observation *out,
                               void (*inspect)(void *context, struct inspector *inspector), void *context);
/*
 * Lets a process run for `seconds`, and while the watcher wants more for up to ten times that, without pausing it.
 * Returns how long it was.
 */
double evidence_watch(struct evidence *evidence, double seconds, struct watcher watcher);
