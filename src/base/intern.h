/* A table whose keys are strings of bytes. A zeroed struct is an empty one. Not thread safe. */
#pragma once

#include "base/arena.h"
#include "base/map.h"

struct interned {
    struct interned *same_hash;
    void *value; /* The caller's; NULL at first. */
    size_t size;
    char bytes[]; /* With a NUL after them. */
};

struct interner {
    struct map by_hash;
};

/* The one entry for these bytes. New entries are put into the arena, and outlive the table. */
struct interned *intern(struct interner *interner, struct arena *arena, const void *bytes, size_t size);
void interner_free(struct interner *interner);
