/* What has changed between two overviews of one program. It points into both. */
#pragma once

#include "analysis/memory/overview.h"

/* The owners of one kind that one holder has, or the loaders of one class. */
struct native_growth {
    const char *kind; /* The key of a kind of owner, or "metaspace". */
    const char *description;
    int64_t bytes, objects;
    uint64_t bytes_now;
};

struct memory_growth {
    struct arena arena;
    VECTOR(const char *) answer;
    int64_t seconds;
    bool has_resident; /* Both tell what was resident, and in the same way. Otherwise only sizes are compared. */
    int64_t resident;

    struct use_growth {
        bool has_resident;
        int64_t resident, size;
    } uses[USE_KINDS];

    VECTOR(struct native_growth) native; /* Most growth first. Small changes are left out. */
    struct heap_growth heap;
};

void memory_growth_find(const struct memory_overview *later, const struct memory_overview *earlier,
                        struct memory_growth *out);
/* Takes a zeroed struct. */
void memory_growth_free(struct memory_growth *growth);
