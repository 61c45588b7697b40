/* The memory of threads' stacks in a core, whoever started the threads. Reads that go astray count faults. */
#pragma once

#include "base/ranges.h"
#include "target/target.h"

/* Appends the stack of each thread, and those in the set `pages` that libc keeps from threads that have ended. */
void stacks_find(struct target *target, const range_list *pages, range_list *out);
