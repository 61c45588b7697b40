/* What a running JVM has done in one interval of time. */
#pragma once

#include "model/profile.h"

/* Of a platform or native thread that was alive at the interval's end. */
struct thread_load {
    const char *name;
    int64_t id;      /* That of its java.lang.Thread, or 0. */
    pid_t target_id; /* As `top -H` shows it. */
    enum thread_kind kind;
    double cpu_seconds;
    int64_t allocated_bytes; /* Negative where not known. A carrier's include those of its virtual threads. */
    /* Where most of its samples were if it was busy, and else where it is now. NULL if it was not read. */
    struct profile_row *doing;
};

struct collection_cause {
    const char *name; /* The JVM's, such as "Allocation Failure". */
    double seconds;
};

/* The pauses in which the collector has held the program. */
struct collector_load {
    double seconds;
    int64_t collections;                    /* That have begun. Negative if the collector does not count them. */
    VECTOR(struct collection_cause) causes; /* Longest first. Empty if the JVM keeps no performance counters. */
};

/* By java.lang.Thread.State, with the runnable ones told apart. */
struct virtual_counts {
    bool is_known;
    uint64_t mounted, ready, blocked, waiting, timed_waiting;
};

struct jvm_load {
    const struct jvm_facts *jvm;
    double seconds;
    double cpu_seconds;     /* Of the whole process, with the threads that have ended. */
    double own_cpu_seconds; /* The part of threads that run no Java code: the collector's, the compilers... */
    struct collector_load collector;
    uint64_t heap_used, heap_maximum, resident_bytes; /* At the end. */
    struct virtual_counts virtual;
    VECTOR(struct thread_load) threads;
    struct arena arena; /* For the texts. */
};

static inline uint64_t virtual_counts_sum(const struct virtual_counts *counts) {
    return counts->mounted + counts->ready + counts->blocked + counts->waiting + counts->timed_waiting;
}

static inline void jvm_load_free(struct jvm_load *load) {
    VECTOR_FREE(&load->collector.causes);
    VECTOR_FREE(&load->threads);
    arena_free(&load->arena);
}
