/* LockSupport.park() in a program's own code. Only what has the Thread can end it, so that is the awaited object. */
#pragma once

#include "analysis/waits/source.h"

/* After the other signals. Threads that have work left, and that nothing is seen to lead to, want the heap. */
void parks_read(struct wait_reader *reader);

static inline bool thing_is_park(const struct thing *thing) {
    return thing->kind == WAIT_SIGNAL && thing->waiters.count && thing->object == thing->waiters.items[0]->object;
}
