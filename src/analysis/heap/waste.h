/* Memory that the program could do without: copies of strings and arrays, and collections with little in them. */
#pragma once

#include "analysis/heap/holders.h"

enum waste_kind {
    WASTE_DUPLICATE_STRINGS,
    WASTE_DUPLICATE_ARRAYS,
    WASTE_EMPTY_COLLECTIONS,
    WASTE_OVERSIZED_COLLECTIONS,
    WASTE_KINDS
};

struct waste_of_kind {
    struct holders holders; /* With the totals. The first of equal objects is not counted. */
    /* Of duplicates: the value that wastes most. */
    uint64_t copies, bytes_of_copies;
    const char *description; /* Such as "byte[4096]" or "a string of 12 characters"; NULL if there is none. */
    const char *value;       /* The string's start as it is, not safe for a terminal; NULL unless it was asked for. */
};

struct waste {
    bool is_known;
    struct waste_of_kind kinds[WASTE_KINDS];
    uint64_t bytes_not_compared; /* Of large arrays that look alike, and would take too long to read. */
};

void waste_find(const struct ownership *ownership, bool shows_values, struct waste *out);
void waste_free(struct waste *waste);
