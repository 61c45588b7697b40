/*
 * What may be a deadlock, though one look cannot prove it: a circle with a wait that can end, or a static initializer
 * that waits while others wait for its class. The same threads at the same lines prove nothing, as each round of a loop
 * looks alike. So between two looks the locks are watched, to see whether any changes hands. Private to this folder.
 */
#pragma once

#include "analysis/why/diagnosis.h"

enum verdict {
    VERDICT_NONE_YET,  /* There has been just one look. */
    VERDICT_PASSES,    /* A lock changed hands, or the class was initialized. */
    VERDICT_SAME_WAIT, /* Nothing has moved. */
    VERDICT_RETRIED,   /* Waits ran out and began again, and all locks stayed with their owners. */
    VERDICT_UNKNOWN,
};

struct suspect_member {
    int64_t id;
    bool is_timed, has_lock_watch;
    struct wait_mark mark;
    struct lock_watch watch; /* What it waits for. Of an initializer, its class. */
};

struct suspect {
    uint64_t threads, places;         /* Hashes that are equal in any look. */
    const struct java_thread *thread; /* The first of the circle, or the initializer's. Valid in its own look. */
    bool is_initializer;
    bool holds_up_own_code; /* Of an initializer: code of its own class waits, so most likely it started that. */
    bool waits_long;        /* Every timed wait has a limit that no back-off would have. */
    VECTOR(struct suspect_member) members;
    enum verdict verdict;
    bool is_seen_again;
    enum finding_kind kind;
    const char *description; /* For the note of its check; NULL until that check has seen it. */
};

struct suspects {
    VECTOR(struct suspect) all;
    struct map by_thread;
    double watched_seconds;
};

/* Whether the circle has only locks, threads and tasks in it, which show when they change hands. */
bool cycle_is_watchable(const struct wait_graph *graph, const struct java_thread *first);
/* Once the graph is traced. */
void suspects_read(struct inspector *inspector, const struct wait_graph *graph, struct suspects *out);
/* Between two looks. Returns false once there is nothing left to see. */
bool suspects_sample(struct suspects *suspects, struct probe *probe);
/* Whether watching for longer, up to `limit`, could show one to end by itself. */
bool suspects_may_yet_pass(const struct suspects *suspects, struct probe *probe, double elapsed, double limit);
/* Gives each suspect of both looks its verdict. `dump` is that of the later one. */
void suspects_judge(struct suspects *earlier, struct suspects *later, const struct thread_dump *dump);
/* NULL if the thread is neither the first of such a circle nor such an initializer. */
struct suspect *suspect_of(const struct suspects *suspects, const struct java_thread *thread);
void suspects_free(struct suspects *suspects);
