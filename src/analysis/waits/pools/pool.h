/* One pool, and what is known of each library. Private to this folder. */
#pragma once

#include "analysis/heap/holders.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/nearby.h"

struct loan {
    uint64_t entry;    /* The pool's record of it. */
    uint64_t lent;     /* What borrowers reach it by. 0 if only handles count, as threads remember entries. */
    uint64_t resource; /* The connection itself, where that is another object. It counts only in a frame. May be 0. */
    uint64_t stamp;    /* It changes when the loan comes back and goes out again. */

    thread_list holders;
    const char *keeper; /* Without holders: where it is, to follow "kept by". NULL if that is not known. */
    bool is_hoarded;    /* The keeper is a collection or a thread local. */
    bool is_lost;       /* The heap shows that nothing refers to it but the pool. */
};

struct pool {
    const struct pool_library *library;
    uint64_t object;
    uint64_t part; /* The route or key whose own limit is reached. 0 for the whole pool. */
    thread_list waiters, makers;
    bool has_thing;

    const char *name;    /* Such as `pool "orders-db"`. */
    const char *noun;    /* Of a loan: "connection". */
    const char *setting; /* That sets the limit. */
    const char *failure; /* Why the last connection could not be made; may be NULL. */
    int64_t limit;       /* Negative without one. */
    size_t idle;
    VECTOR(struct loan) loans;
    uint64_t progress;    /* Besides the stamps. */
    bool is_asynchronous; /* Its loans are not meant to be in the hands of threads. */
};

struct pool_library {
    const char *name;
    const char *pool_class;             /* Its end, as of all classes here. */
    const struct method_pattern *waits; /* In which a borrower waits, when they are among its youngest frames. */
    const struct method_pattern *makes; /* In which a thread makes what is to be lent. May be NULL. */
    const char *const *insides;         /* The classes that lead to all loans, besides the pool's. NULL ends them. */
    const char *advice;                 /* How to find a leak. */

    /* What part of the pool a thread with these objects in its frames waits for. May be NULL, for the whole. */
    uint64_t (*find_part)(struct wait_reader *reader, uint64_t pool, const frame_object_list *held);
    /* Fills in the pool from `name` on. Returns the field that does not fit, or NULL. */
    const char *(*read)(struct wait_reader *reader, struct pool *pool);
    /* The class of what borrowers get, in place of the end of the pool's own; NULL if they get `lent` itself. */
    const char *handle_class, *in_place_of;
    /* The `lent`, or else the entry, that a handle stands for. 0 for one that is closed, and for other objects. */
    uint64_t (*follow_handle)(struct objects *objects, uint64_t handle);
};

extern const struct pool_library hikari_library, commons_library, commons_keyed_library, tomcat_jdbc_library,
    http4_library, http5_strict_library, http5_lax_library, c3p0_library;

/* The library of which it is a pool, or NULL. */
const struct pool_library *pool_library_of(const struct klass *klass);
/* The library for whose pool a thread with this stack waits, or NULL. */
const struct pool_library *pool_library_awaited_in(const struct stack *stack);
/* Sets the holders and keepers of the loans that lie near the threads. */
void pool_find_holders(struct wait_reader *reader, struct pool *pool);
/* Looks for the others in the heap. The pool has loans. `*shared` starts as NULL, and is the caller's to free. */
MUST_USE struct error *pool_find_keepers(struct wait_reader *reader, struct ownership **shared, struct pool *pool);
/* Puts the pool into words, and says how it is to be judged. */
void pool_describe(struct wait_reader *reader, const struct pool *pool, struct thing *thing);

static inline bool loan_is_missing(const struct loan *loan) {
    return !loan->holders.count && !loan->keeper && !loan->is_lost;
}

static inline bool pool_is_exhausted(const struct pool *pool) {
    return pool->limit > 0 && pool->loans.count >= (size_t)pool->limit;
}
