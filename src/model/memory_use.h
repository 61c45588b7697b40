/* How much of each kind of memory a JVM uses and may use, by its own figures. Sizes are in bytes. */
#pragma once

#include "base/process_limits.h"

enum {
    LONGEST_CODE_HOLDER = 128,
    CODE_CACHE_RESERVE = 600 << 10 /* JDK 8 stops compiling with 500 KiB left. */
};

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
    /* The package or family of classes with most code, such as "com.shop.*". Mostly it is not looked for, and empty. */
    char code_holder[LONGEST_CODE_HOLDER];
    unsigned code_holder_percent;
};

#define AREA_USE_UNKNOWN ((struct area_use){.limit = LIMIT_UNKNOWN})
#define MEMORY_USE_UNKNOWN                                                                                             \
    ((struct memory_use){.heap = AREA_USE_UNKNOWN,                                                                     \
                         .metaspace = AREA_USE_UNKNOWN,                                                                \
                         .class_space = AREA_USE_UNKNOWN,                                                              \
                         .direct = AREA_USE_UNKNOWN,                                                                   \
                         .code_cache = AREA_USE_UNKNOWN})

/* What it has committed it never gives back, while the compilers' own buffers are freed when they stop. */
static inline bool code_cache_has_filled(const struct area_use *code) {
    return code->is_known && code->used > code->limit / 2 &&
           (code->committed + CODE_CACHE_RESERVE >= code->limit || code->committed >= code->limit / 10 * 9);
}
