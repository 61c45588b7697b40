/* One object as a report names it. */
#pragma once

#include "model/heap.h"

struct object_facts {
    uint64_t address, size;
    const struct shape *shape;
    const struct shape *mirrored; /* What it stands for, if it is a java.lang.Class. */
    uint32_t length;              /* Of an array. */

    bool has_edge; /* The rest says how the object before it in the report refers to it. */
    struct edge edge;
    const char *field;
};

/* `referrer` may be 0, or an object that holds this one only indirectly. */
struct object_facts object_facts_read(struct heap_cursor *cursor, uint64_t address, uint64_t referrer,
                                      enum reach reach);
