/*
 * Lets a walk go on while the JVM runs. An object keeps its place, class and size until it is collected, so the walk
 * gives the heap as it was when its ranges were read, if each range is read before a collection gets to it. Young
 * ranges go first, and the old ones may outlast young collections. A walk that is spoiled leaves a doubt in the vm.
 */
#pragma once

#include "hotspot/gc/collector.h"

struct collection_counts {
    uint64_t all, full, safepoints, safepoint_time;
};

struct walk_watch {
    struct vm *vm;
    uint64_t full_counter, safepoint_counter,
        time_counter; /* Addresses. Without them any collection spoils the walk. */
    struct collection_counts seen;
    const heap_range_list *ranges;
    bool has_regions;
    bool *is_settled; /* By range: it has been read, and is known to have been intact. */
    _Atomic bool is_spoiled;
};

/* In a reading that stops nothing, between collections and before the heap's ranges are read. */
void walk_watch_open(struct walk_watch *watch, struct vm *vm);

/* Puts the young ranges first. They must stay as they are until the end. */
void walk_watch_begin(struct walk_watch *watch, heap_range_list *ranges);
/* After a range has been read. Safe from any thread. */
void walk_watch_pass(struct walk_watch *watch, size_t range);
void walk_watch_end(struct walk_watch *watch);
