/*
 * ZGC's record of where the objects of one evacuated page went. Offsets count from the start of the heap. Under a
 * pause. What has been read is kept in the snapshot. A record that cannot be read forwards nothing.
 */
#pragma once

#include "hotspot/runtime/vm.h"

enum {
    Z_GRANULE_SHIFT = 21
};

struct z_forwarding {
    uint64_t page_start;
    unsigned alignment_shift;
    uint64_t entries, entry_count;  /* No entries if the page was not evacuated. */
    const uint8_t *entries_in_file; /* NULL for a process, or if they are not all there. */
    bool has_jdk11_entries;
};

/* Those of one heap or generation. Set the first two. */
struct z_forwardings {
    struct z_forwarding (*read)(struct vm *vm, uint64_t table, uint64_t offset);
    uint64_t table;
    const struct z_known_forwarding *_Atomic known[4096];
};

/* `table` is a ZForwardingTable. */
struct z_forwarding z_forwarding_read(struct vm *vm, uint64_t table, uint64_t offset);

/* These two are safe from any thread. */
const struct z_forwarding *z_forwarding_at(struct vm *vm, struct z_forwardings *all, uint64_t offset);
/* The object's new offset, or the same if it has not moved. */
uint64_t z_forwarding_apply(struct vm *vm, const struct z_forwarding *forwarding, uint64_t offset);
