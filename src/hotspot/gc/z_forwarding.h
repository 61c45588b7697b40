/*
 * ZGC's record of where the objects of one evacuated page went. Offsets count from the start of the heap. Under a
 * pause. Nothing is allocated. A record that cannot be read forwards nothing.
 */
#pragma once

#include "hotspot/runtime/vm.h"

enum {
    Z_GRANULE_SHIFT = 21
};

struct z_forwarding {
    uint64_t page_start;
    unsigned alignment_shift;
    uint64_t entries, entry_count; /* No entries if the page was not evacuated. */
    bool has_jdk11_entries;
};

/* `table` is a ZForwardingTable. */
struct z_forwarding z_forwarding_at(struct vm *vm, uint64_t table, uint64_t offset);
/* The object's new offset, or the same if it has not moved. */
uint64_t z_forwarding_apply(struct vm *vm, const struct z_forwarding *forwarding, uint64_t offset);
