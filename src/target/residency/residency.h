/* Which pages of a process are in memory. Finding out makes none resident, and needs no pause. */
#pragma once

#include "base/ranges.h"
#include "target/target.h"

enum residency_source {
    RESIDENCY_EXACT,
    RESIDENCY_BY_MAPPING, /* Of some mappings the kernel told how much is resident, but not which pages. */
    RESIDENCY_BY_CONTENT, /* A core has no record. These are its pages that are no file's and hold more than zeros. */
};

/* Fills an empty set. Memory that is mapped twice is in it twice, as in the figure that ps shows. */
enum residency_source residency_read(const struct target *target, range_list *out);
/* What the process has in swap; 0 where that is not recorded. */
uint64_t residency_swapped_bytes(const struct target *target);
/* For facts.c: a line such as "7f00a000-7f00c000" for each stretch. One that is only placed by guess ends in "?". */
bool residency_describe(const struct target *process, struct buffer *out);
