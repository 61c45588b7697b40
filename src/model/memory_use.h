/* How much of each kind of memory a JVM uses and may use, by its own figures. Sizes are in bytes. */
#pragma once

#include "base/process_limits.h"

struct area_use {
    bool is_known; /* Otherwise only the limit may be. */
    uint64_t used, committed;
    uint64_t limit; /* May be LIMIT_NONE or LIMIT_UNKNOWN. */
};

struct memory_use {
    struct area_use heap;        /* Its use includes garbage. */
    struct area_use metaspace;   /* The limit is on what is committed. It includes the next. */
    struct area_use class_space; /* Not known if the JVM has none. */
    struct area_use direct;      /* Buffers, and the memory segments that count against the same limit. */
    struct area_use code_cache;
    bool has_own_direct_limit; /* It was given, and does not just follow that of the heap. */
};

#define AREA_USE_UNKNOWN ((struct area_use){.limit = LIMIT_UNKNOWN})
#define MEMORY_USE_UNKNOWN                                                                                             \
    ((struct memory_use){AREA_USE_UNKNOWN, AREA_USE_UNKNOWN, AREA_USE_UNKNOWN, AREA_USE_UNKNOWN, AREA_USE_UNKNOWN,     \
                         false})
