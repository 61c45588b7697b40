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
    struct holders holders;      /* With the totals. The first of equal objects is not counted. */
    uint64_t bytes_not_compared; /* Of large arrays that look alike, and would take too long to read. */
    /* Of duplicates: the value that wastes most. */
    uint64_t copies, bytes_of_copies;
    const char *description; /* Such as "byte[4096]" or "a string of 12 characters"; NULL if there is none. */
    const char *value;       /* The string's start as it is, not safe for a terminal; NULL unless it was asked for. */
};

struct waste {
    bool is_known;
    struct waste_of_kind kinds[WASTE_KINDS];
};

void waste_find(const struct ownership *ownership, bool shows_values, struct waste *out);
void waste_free(struct waste *waste);

/* Whether it is worth a line, in a heap with so much reachable. */
bool waste_is_notable(const struct waste_of_kind *waste, uint64_t reachable_bytes);
/* Such as "1,200 empty collections". It is safe for a terminal. */
const char *waste_summary(struct arena *arena, const struct waste *waste, enum waste_kind kind);
