/*
 * Where a JVM's memory went, who holds it, and how near it is to each limit. It depends on neither the heap nor the
 * account that it was made from. Its texts are safe for a terminal, and sizes are in bytes.
 */
#pragma once

#include "analysis/heap/suspects.h"
#include "model/memory_account.h"

enum use_kind {
    USE_HEAP_LIVE,
    USE_HEAP_SOFT,
    USE_HEAP_GARBAGE,
    USE_HEAP_WASTE,
    USE_HEAP_EMPTY,
    USE_METASPACE,
    USE_SHARED_CLASSES,
    USE_CODE_CACHE,
    USE_COLLECTOR,
    USE_STACKS,
    USE_DIRECT_BUFFERS,
    USE_NETTY,
    USE_SEGMENTS,
    USE_ZLIB,
    USE_HANDLES,
    USE_MALLOC,
    USE_MALLOC_FREE,
    USE_OTHER_ALLOCATOR,
    USE_LIBRARIES,
    USE_FILES,
    USE_UNEXPLAINED,
    USE_KINDS
};

extern const struct described_use {
    const char *key, *label;
    const char *phrase; /* To follow "40 MiB is". */
} described_uses[USE_KINDS];

struct use_row {
    bool is_checked; /* Otherwise the evidence does not tell what of it is resident. */
    bool is_estimate;
    uint64_t resident;
    uint64_t size;    /* Allocated or committed, whether resident or not; 0 where that is not known. */
    const char *note; /* May be NULL. */
    const char *clue; /* Such as "80 MiB of it in 2,000 blocks of 40 KiB"; may be NULL. */
};

/* Memory that two of these refer to belongs to the earlier. */
enum owner_kind {
    OWNER_NETTY_BUFFER,
    OWNER_NETTY_CHUNK, /* With what no reachable buffer has of it. */
    OWNER_DIRECT_BUFFER,
    OWNER_ARENA,
    OWNER_DEFLATER,
    OWNER_INFLATER,
    OWNER_MAPPED_BUFFER,
    OWNER_SEGMENT, /* These three only refer to memory, and nothing records whether they own it. */
    OWNER_WRAPPER,
    OWNER_HANDLE,
    OWNER_KINDS
};

extern const struct described_owner {
    const char *key, *noun;
    enum use_kind use;
} described_owners[OWNER_KINDS];

struct owned_amount {
    uint64_t objects, bytes;
};

struct owner_group {
    uint64_t objects, bytes, resident;
    bool is_estimate;
    struct holders holders;      /* Of those that are strongly reachable. */
    struct owned_amount soft;    /* They go when the heap runs short. */
    struct owned_amount garbage; /* They only await a collection, or their cleaner. */
    const char *note;            /* May be NULL. */
};

/* The loaders of one class. */
struct loader_group {
    const char *class_name; /* NULL for the boot loader. */
    uint64_t loaders, classes, used, committed;
    struct holders holders; /* Empty for the JVM's own, and for groups that are too small to ask. */
    const char *summary;    /* Such as "200 URLClassLoaders, held by Shop.PLUGINS". */
};

enum limit_kind {
    LIMIT_OF_CGROUP,
    LIMIT_OF_HEAP,
    LIMIT_OF_METASPACE,
    LIMIT_OF_CLASS_SPACE,
    LIMIT_OF_DIRECT_MEMORY,
    LIMIT_OF_NETTY,
    LIMIT_OF_CODE_CACHE,
    LIMIT_KINDS
};

extern const struct described_limit {
    const char *key, *label;
    const char *setting; /* What raises it. */
} described_limits[LIMIT_KINDS];

struct limit_row {
    bool applies;
    uint64_t used;  /* May be LIMIT_UNKNOWN. */
    uint64_t held;  /* What a collection would leave of it. For the heap, with the waste of humongous regions. */
    uint64_t limit; /* May be LIMIT_NONE or LIMIT_UNKNOWN. */
    bool is_reached;
    const char
        *holder; /* Such as "held by Shop.ORDERS", or "filled by 200 URLClassLoaders, held by..."; may be NULL. */
    const char *finding; /* If it is reached, a sentence that says so and by what. */
};

struct memory_overview {
    struct arena arena;
    time_t time;
    pid_t process_id;
    VECTOR(const char *) answer; /* Sentences, the weightiest first. */

    bool has_account;                       /* Otherwise only the sizes of live objects and of owners are known. */
    bool is_estimate;                       /* The evidence does not record which pages were resident. */
    uint64_t resident;                      /* The sum of the uses. */
    uint64_t repeated_bytes, swapped_bytes; /* As in the account. */
    struct use_row uses[USE_KINDS];
    uint64_t humongous_objects;
    const char *other_allocator;
    const char *native_libraries; /* Those that the program has loaded through JNI; may be NULL. */
    uint64_t netty_lost_bytes;    /* What Netty counts as allocated, and no object refers to any more. */

    struct owner_group owners[OWNER_KINDS];
    VECTOR(struct loader_group) loaders; /* Largest first, as are the files. */
    VECTOR(struct resident_file) files;
    struct limit_row limits[LIMIT_KINDS];
    const char *misfit; /* A sentence if the settings cannot fit the cgroup; else NULL. */
    struct heap_findings heap;
};

struct overview_request {
    bool finds_waste, shows_values;
};

/* The ownership is that of strong references. `account` may be NULL; its resident sets are used up. */
void memory_overview_build(struct heap *heap, const struct ownership *ownership, struct memory_account *account,
                           struct overview_request request, struct memory_overview *out);
/* Takes a zeroed struct. */
void memory_overview_free(struct memory_overview *overview);
/* Such as "3,000 Deflaters held by Shop.STREAMS", with those that are garbage named apart. */
const char *owners_phrase(struct arena *arena, enum owner_kind kind, const struct owner_group *group);
