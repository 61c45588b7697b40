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
    range_list runs;   /* Of chunks that follow each other. It is no set. */
};

void glibc_find_arenas(struct target *target, struct glibc_arenas *out);
/* The size of the block that malloc has returned at this address; 0 if none is in use there. */
uint64_t glibc_block_size(struct target *target, uint64_t address);
/* Visits the blocks of a run, or of mapped blocks that touch, whether they are in use or free. */
void glibc_visit_blocks(struct target *target, struct range run,
                        void (*visit)(void *context, uint64_t start, uint64_t size), void *context);
/* The large blocks, each a mapping of its own, that begin in the set `pages`. */
void glibc_find_mapped_blocks(struct target *target, const range_list *pages, range_list *out);
