/*
 * Counts of the classes that have been prepared, by their simple names. A search for a name need not be made again
 * until its count has changed. Names may share a count. Any number of threads may use it, and a zeroed one is empty.
 */
#pragma once

#include <stdatomic.h>

struct expr_prepared_counts {
    atomic_uint counts[4096];
};

void expr_prepared_counts_note(struct expr_prepared_counts *prepared_counts, const char *signature);
unsigned expr_prepared_counts_get(struct expr_prepared_counts *prepared_counts, const char *simple_name);
