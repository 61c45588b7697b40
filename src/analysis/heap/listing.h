/* Instances, or groups of them, with values in words: the answer of `objects`. */
#pragma once

#include "analysis/heap/instances.h"
#include "model/values.h"

/* A sum stays a whole number while its terms are, and it has room. */
struct listed_sum {
    bool is_real;
    int64_t whole;
    double real;
};

struct listed_value {
    struct shown_value shown; /* Its name is the expression. */
    const char *failure;      /* Why it has none but a text; else NULL. */
};

struct listed_row {
    struct instance instance; /* Of a group, the one that retains most. */
    struct instance_totals totals;
    struct listed_sum sum;
    const struct listed_value *keys, *values;
};

/* It points into the heap, which must stay open. */
struct listing {
    struct arena arena;
    const char *class_name, *sum_source; /* The second may be NULL. */
    enum coverage coverage;
    uint64_t bytes_not_understood;
    bool has_condition;
    const char **key_sources, **value_sources;
    size_t key_count, value_count; /* With keys, the rows are groups. */

    uint64_t instances, unevaluated; /* The second are those for which the condition gave no answer. */
    struct instance_totals matches;
    struct listed_sum sum;
    uint64_t groups;
    VECTOR(struct listed_row) rows;
};
