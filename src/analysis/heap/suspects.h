/* Where the heap's memory accumulates, what of it is wasted, and what has grown. No result depends on the heap. */
#pragma once

#include "analysis/heap/holders.h"
#include "analysis/heap/waste.h"

enum suspect_kind {
    SUSPECT_ACCUMULATION,
    SUSPECT_THREAD_LOCAL,
    SUSPECT_SPREAD,  /* Objects of one class under many holders, none of which is large. */
    SUSPECT_LOADERS, /* That define the same classes, or were stopped. */
};

/* Its texts are safe for a terminal. */
struct leak_suspect {
    enum suspect_kind kind;
    uint64_t bytes, count;
    const char *class_name; /* Of what there are `count` of. */
    const char *contents;   /* Such as "3,400 × StandardSession → Cart". */
    const char *summary;    /* Such as "3,400 × StandardSession → Cart, held by StandardManager.sessions". */
    double fullness;        /* Of a cache or queue with a limit of its own, from above 0 to 1; else 0. */
    bool has_stopped_loader;
    bool is_expected; /* It cannot grow to fill the heap, so it is no suspect at any size. */
    /* There is at least one. Of loaders, these are the distinct roots, and `objects` counts the loaders of each. */
    VECTOR(struct holder) holders;
    size_t holders_left_out;
    /* Others that refer to much of the same memory, which stays until they let go too. Their bytes are estimates. */
    VECTOR(struct holder) sharers;
};

typedef VECTOR(struct leak_suspect) suspect_list;

/* A place in the heap, as far as a comparison with another reading needs it. */
struct place_record {
    uint64_t key, own_bytes;
    uint32_t parent, members;
    bool is_holder; /* Otherwise its bytes count for the holder above it. */
};

struct heap_findings {
    struct arena arena;
    uint64_t bytes, objects; /* Strongly reachable. */
    suspect_list suspects;   /* Largest first. A heap in which nothing stands out has none. */
    suspect_list others;     /* The largest of the other holders. */
    struct waste waste;

    /* For heap_growth_find(). The lists above share the entries of `described`, which owns their vectors. */
    VECTOR(struct place_record) places;
    suspect_list described;
};

struct findings_request {
    uint64_t maximum_heap_bytes; /* 0 if it is not known. */
    bool finds_waste;
    bool shows_values; /* The text of duplicate strings. */
};

void heap_findings_build(const struct ownership *ownership, struct findings_request request, struct heap_findings *out);
/* Takes a zeroed struct. */
void heap_findings_free(struct heap_findings *findings);

struct holder_growth {
    const struct leak_suspect *holder; /* As the later reading has it, or the earlier one if it has shrunk. */
    int64_t bytes, members;            /* The change. Members are the entries of its collection. */
    uint64_t bytes_now;
};

/* It points into both findings. */
struct heap_growth {
    int64_t bytes;                        /* Of all that is reachable. */
    VECTOR(struct holder_growth) holders; /* Most growth first. Small changes are left out. */
};

void heap_growth_find(const struct heap_findings *later, const struct heap_findings *earlier, struct heap_growth *out);
void heap_growth_free(struct heap_growth *growth);
