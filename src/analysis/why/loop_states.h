/* The state of a running thread's loops, by content. A loop that allocates has new addresses in each round. */
#pragma once

#include "model/activity.h"
#include "model/observation.h"

/* Sets the moment's `loops`. Only the oldest `hashed` get hashes. */
void loop_states_read(struct inspector *inspector, const struct java_thread *thread, size_t hashed, struct arena *arena,
                      struct moment *moment);
