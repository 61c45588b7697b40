/*
 * Counts of the classes that have been prepared, by their simple names. A search for a name need not be made again
 * until its count has changed. Names may share a count. Any number of threads may use it, and a zeroed one is empty.
 */
#pragma once

#include <stdatomic.h>

struct expr_arrivals {
    atomic_uint counts[4096];
};

void expr_arrivals_note(struct expr_arrivals *arrivals, const char *signature);
unsigned expr_arrivals_count(struct expr_arrivals *arrivals, const char *simple_name);
