/*
 * Who waits for whom. A blocked thread waits for one thing, and a thing has holders: the threads that could end that
 * wait, any one of them or only all together. Sources (source.h) say what the things are. Tracing then follows each
 * wait to its root cause, which is a circle, a thing with no holder, or a thread that waits for nothing.
 */
#pragma once

#include "analysis/finding_kinds.h"
#include "analysis/waits/stack_groups.h"
#include "base/arena.h"
#include "model/observation.h"

enum wait_kind {
    WAIT_NONE,
    WAIT_MONITOR,
    WAIT_LOCK,    /* Of java.util.concurrent, held exclusively. */
    WAIT_READERS, /* A read-write lock, for its readers to leave. */
    WAIT_WRITER,  /* A read-write lock, in which readers queue behind a writer that waits. */
    WAIT_CLASS,   /* To be initialized. */
    WAIT_JOIN,
    WAIT_FUTURE,  /* The result of a task or loader that is running. */
    WAIT_WORKER,  /* A task in the queue of an executor, which is the object. Its holders are the workers. */
    WAIT_LOAN,    /* From a pool of connections or other objects. */
    WAIT_OUTSIDE, /* A socket, a pipe, a child process, a file lock. */
    WAIT_SIGNAL,  /* What records no owner: a latch, a semaphore, a queue, a condition. */
    WAIT_CARRIER, /* To run on. */
    WAIT_KINDS
};

/* What two looks say of a thing or a thread. */
enum motion {
    MOTION_UNKNOWN, /* There was one look, or the two do not tell. */
    MOTION_STILL,
    MOTION_MOVED,
};

/* `arguments` follow `jloupe`, with %s for the target; NULL if there is no command. */
struct remedy {
    const char *text, *arguments;
};

/* Of a pool. A stamp changes when its loan comes back and goes out again. */
struct loan_stamps {
    const uint64_t *items; /* Those of the loans that no thread holds come first. */
    size_t count, unheld;
    size_t fewest_leaked; /* For a leak: it stands while so many of the unheld stay out, whatever the rest do. */
};

/* A source sets the members up to `remedies`. Texts last as long as the graph's arena. A NULL one has a default. */
struct thing {
    enum wait_kind kind;
    enum finding_kind finding; /* Of which it is the root or the bottleneck. It starts as the usual one for its kind. */
    uint64_t object;           /* 0 if it is none. */
    const struct klass *klass; /* The object's, or the class being initialized. May be NULL with a description. */
    const struct klass *mirrored; /* What the object stands for, if it is a java.lang.Class. */
    /*
     * The same in every look, so no address: a hash of a pool's name, or of a peer. Roots with one key make one
     * finding, such as eight sockets to one server. With 0 it is known by the place where its first waiter waits.
     */
    uint64_t key;

    const char *description; /* It follows "waits for": `a connection of pool "orders-db"`. */
    const char *relation;    /* To its holders: "held by", "run by". */
    const char *details;     /* Whole sentences, shown wherever it is on a finding's chain. */
    const char *headline;    /* Starts the title of a finding whose bottleneck it is; what its holders do follows. */
    const char *title;       /* Of a finding whose root it is, or of a circle through nothing else. */

    thread_list holders; /* By thing_add_holder(). */
    bool needs_all;      /* Of its holders, as a writer does of the readers. Otherwise any one will do. */
    bool is_open;        /* The holders are a guess, or others could end the wait too. So one look proves nothing. */
    const char *ended_owner;  /* The name of a holder that has ended; "" if that is lost. */
    const char *party;        /* Who else it depends on, outside the JVM: "process 812 (seq)", "10.0.0.7:5432". */
    const char *queue_name;   /* It follows "queued tasks wait for": `the executor "http-exec"`. */
    bool is_bottleneck;       /* Any work that waits for it is held up, as by a pool. Otherwise it takes a crowd. */
    size_t backlog;           /* Work that waits for it and is no thread: queued tasks. */
    const char *backlog_noun; /* If it is something else, such as "channel". */

    /* How to judge one without holders. With none of these it is a root only of what piles up behind it. */
    bool is_hopeless;       /* Nothing can end the wait. Unless it `is_open`, one look proves that. */
    bool is_suspect;        /* It is a finding by itself if it stands still. A single look calls it unsure... */
    bool is_telling;        /* ...unless it has this too: it is known to have lasted, or normal work never looks so. */
    bool may_pass;          /* It is known to be brief so far, so its waiters count as at work. */
    double watch_seconds;   /* For how much longer it must stand still before it is the root of any finding. */
    bool is_timed_by_looks; /* No clock tells that, so each look takes off the time since the one before. */

    bool has_progress; /* Without it, a thing stands still while its waiters stay in the very same wait. */
    uint64_t progress; /* It differs between two looks if work went on. Addresses do not qualify: objects move. */
    struct loan_stamps stamps;
    bool counts_tasks;        /* Its progress rises by one for each. */
    bool is_progress_partial; /* Some work does not show in it, so a holder that moves at all is at work. */
    bool is_polled;           /* Its waiters wake to look and wait again. So it stands still if they get no further. */
    bool wants_heap;          /* If it stands still, its source is run again on a copy of the heap; see source.h. */
    void *data;               /* The source's own. */
    VECTOR(struct remedy) remedies;

    size_t index;
    struct map holder_set;
    thread_list waiters;             /* In the order of the dump, once traced. */
    const struct java_thread *owner; /* The holder by way of which its root cause is found; NULL without holders. */
    struct thing *next_backlog;      /* Of those with queued tasks whose owner has the same end. */
    enum motion motion;
    size_t earlier_backlog, tasks_done; /* In the look before, and since then; 0 if that is not known. */
    bool is_reported;                   /* It is on the chain of a finding. */
};

struct wait {
    enum wait_kind kind; /* The thing's; WAIT_NONE without one. */
    struct thing *thing;
    bool needs_owner; /* Nothing but the holders, or an interrupt, can end it. */
    bool is_timed;
    bool is_momentary; /* The thread is on its way into the wait or out of it. */
    bool is_idle;      /* It awaits work, a request or the program's end. It needs no thing for that. */

    /* From tracing. */
    bool is_doomed; /* One look proves that it will not end. */
    bool is_in_cycle;
    bool may_pass;                   /* Of the first of a cycle that is no finding. */
    const struct java_thread *owner; /* Its thing's. */
    const struct java_thread *end;   /* Of one with an owner: the last thread on its path, or the first of a cycle. */
    const struct java_thread *first_behind; /* Of a thread that is an end: all others whose path ends there. */
    const struct java_thread *next_behind;
    struct thing *first_backlog; /* Of an end: the things whose queued tasks it holds up. */

    /* For the comparison of two looks. Only threads that matter are marked. */
    bool is_marked;
    struct wait_mark mark;
    uint64_t held_objects; /* A hash of the addresses in its youngest frames. */
    uint64_t counters;     /* See counters.h. */
    enum motion motion;
    double earlier_timeout; /* Its mark's in the look before, if it is still in that wait. */
    bool is_endless;        /* It sleeps or yields in a loop that has no deadline. */
    bool holds_the_same;    /* Objects as in the earlier look. A collection may have moved them. */
    bool is_repeating;      /* It has moved, and is back at the same place with nothing to show for it. */
};

/* No thing is watched for longer between two looks. */
#define LONGEST_WATCH_SECONDS 1.5

typedef VECTOR(struct thing *) thing_list;

struct wait_graph {
    const struct thread_dump *dump;
    struct arena *arena;
    struct wait *waits; /* In step with the dump's threads. */
    thing_list things;
    struct map thing_by_identity;
    struct stock *first_stock;         /* See signals/stocks.h. */
    struct clientele *first_clientele; /* See outside/clients.h. */
    const char *dead_task;             /* Tells of a periodic task that an exception has ended; else NULL. */
    thread_list cycles;                /* The first thread of each. */
    const char *unchecked[WAIT_KINDS]; /* Why waits of a kind were not looked at; else NULL. */
    const char *doubts[WAIT_KINDS];    /* What a source saw and did not understand; else NULL. */
};

/* Things and texts go into the arena. */
void wait_graph_start(struct wait_graph *graph, const struct thread_dump *dump, struct arena *arena);
/* Finds the owners, the cycles, the ends and who is doomed. Call it again after a change. */
void wait_graph_trace(struct wait_graph *graph);
void wait_graph_free(struct wait_graph *graph);

/*
 * The thing of that kind and identity, which is any number that tells it from the others of this look, mostly its
 * object. A new one is zeroed but for its kind; `is_new` may be NULL.
 */
struct thing *wait_graph_thing(struct wait_graph *graph, enum wait_kind kind, uint64_t identity, bool *is_new);
/*
 * Replaces what the thread waits for; NULL for nothing. Whether the wait is timed is taken from the thread's state, in
 * which a native call counts as untimed. Correct the result where the source knows better.
 */
struct wait *wait_graph_set(struct wait_graph *graph, const struct java_thread *thread, struct thing *thing);
/* Does nothing if it is there already. */
void thing_add_holder(struct thing *thing, const struct java_thread *thread);
bool thing_has_holder(const struct thing *thing, const struct java_thread *thread);
void thing_drop_holders(struct thing *thing);
void thing_advise(struct thing *thing, const char *text, const char *arguments);

static inline struct wait *wait_of(const struct wait_graph *graph, const struct java_thread *thread) {
    return &graph->waits[thread - graph->dump->threads.items];
}

/* The last thread on its path, which may be itself, or the first of a cycle. */
static inline const struct java_thread *wait_graph_end(const struct wait_graph *graph,
                                                       const struct java_thread *thread) {
    return wait_of(graph, thread)->end ?: thread;
}

/* Whether its source has found that nothing can end a wait for it. */
static inline bool thing_is_dead(const struct thing *thing) {
    return thing->holders.count ? thing->needs_all && thing->ended_owner : thing->is_hopeless || thing->ended_owner;
}

/* Its holders are read from objects, which a process that runs may have changed since the threads were read. */
static inline bool thing_is_read_late(const struct thing *thing) {
    return thing->kind == WAIT_READERS || thing->kind > WAIT_JOIN;
}

/* Whether threads get it one at a time, or all once its owner is done with it: not a result that they wait for. */
static inline bool wait_is_for_lock(const struct wait *wait) {
    return wait->kind >= WAIT_MONITOR && wait->kind <= WAIT_CLASS;
}

static inline bool thread_waits_untimed(const struct java_thread *thread) {
    return thread->status == STATUS_PARKED || thread->status == STATUS_IN_WAIT || thread->status == STATUS_BLOCKED;
}

static inline bool thread_waits_timed(const struct java_thread *thread) {
    return thread->status == STATUS_PARKED_TIMED || thread->status == STATUS_IN_TIMED_WAIT ||
           thread->status == STATUS_SLEEPING;
}

/* Appends the threads whose path ends at this one, but for the members of a cycle. */
void wait_graph_add_behind(const struct wait_graph *graph, const struct java_thread *end, thread_list *out);
