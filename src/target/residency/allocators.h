/*
 * The memory of malloc in a core or a paused process. No symbol is needed: glibc's records are recognised by their
 * content. Lists are appended to in any order. Reads that go astray count faults in the target.
 */
#pragma once

#include "base/ranges.h"
#include "target/target.h"

/* Such as "jemalloc", if a library of that kind is loaded; else NULL. */
const char *allocator_other_than_glibc(struct target *target);

struct glibc_arenas {
    size_t count;      /* 0 if they are not found. */
    range_list memory; /* All that they have from the kernel. */
    range_list free;   /* The parts that are not handed out. What threads keep in their own small caches is. */
};

void glibc_find_arenas(struct target *target, struct glibc_arenas *out);
/* The large blocks, each a mapping of its own, that begin in the set `pages`. */
void glibc_find_mapped_blocks(struct target *target, const range_list *pages, range_list *out);
