/* What the objects of threads and their synchronizers say, in any evidence that has objects. */
#pragma once

#include "model/objects.h"

#define OWNER_OF_SYNCHRONIZER "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread"

/* What each value of VirtualThread.state means in this JVM. */
struct virtual_states {
    bool is_read;
    uint64_t suspended_bit;
    uint16_t status[100];
};

/* `states` starts zeroed. STATUS_CARRYING means: whatever its carrier's is. */
enum thread_status virtual_thread_read_status(struct objects *objects, struct virtual_states *states, uint64_t thread,
                                              struct klass *klass);
/*
 * Signalling a condition moves its waiter to the lock's queue without waking it. Returns that lock, or 0. `known` keeps
 * the queues that have been read.
 */
uint64_t thread_find_lock_behind_condition(struct objects *objects, struct map *known, uint64_t condition,
                                           uint64_t thread);
