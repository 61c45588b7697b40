/* Which locals of an interpreted frame hold references. The JVM works this out on demand and keeps no table. */
#pragma once

#include "hotspot/method.h"

struct local_references {
    uint32_t slot_count;
    bool is_known;        /* False for code that this analysis does not cover, such as subroutines. */
    const uint64_t *bits; /* One for each slot. */
};

/* Before the instruction at the location. Computed once for each. */
const struct local_references *local_references_at(struct vm *vm, const struct location *location);
