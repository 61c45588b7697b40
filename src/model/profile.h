/*
 * Where threads have spent their time, over many readings. A profile copies what it keeps, so it outlives the readings
 * and their evidence. It grows with the number of different call paths, and not with the number of samples.
 */
#pragma once

#include "base/buffer.h"
#include "base/intern.h"
#include "model/jvm_facts.h"
#include "model/threads.h"

/* All methods of one class with one name, a native function, or a mark in brackets such as "[sleeping]". */
struct profile_function {
    const char *name; /* As location_add_name() gives it. */
    uint32_t index;
    const struct profile_line *first_line;
    bool is_mark;
};

struct profile_line {
    const struct profile_function *function;
    /* It has the line's index. Its method has a name, a holder, a source file and access flags, and no more. */
    struct location location;
};

/* A node of the tree of calls. */
struct profile_call {
    const struct profile_call *caller; /* NULL for the oldest frame. */
    const struct profile_line *line;
    uint32_t index; /* Above that of its caller. */
};

/* The threads of one kind with one name. Once there are very many names, their numbers become "#". */
struct profile_thread {
    const char *name;
    enum thread_kind kind; /* THREAD_NATIVE stands for all that run no Java code, such as the compilers. */
    uint32_t index;
    double unshown_seconds; /* Of CPU, where such threads are not sampled. */
};

enum profile_gap {
    GAP_NONE,
    GAP_LOST,        /* The stack could not be walked. */
    GAP_SWITCHING,   /* A carrier was moving the frames of a virtual thread. */
    GAP_BEFORE_CALL, /* The time was used shortly before the system call that the stack shows. */
    GAP_NOT_SAMPLED, /* The time was used between samples. */
};

/* How a thread stood. */
struct profile_stance {
    const struct profile_thread *thread;
    const struct profile_call *call; /* The youngest frame; NULL if there is none. */
    const struct klass *awaited;     /* The class of what it waits for, with just its name; may be NULL. */
    uint16_t status;                 /* enum thread_status */
    uint8_t lock_kind;               /* enum lock_kind, if it has an awaited class. */
    uint8_t gap;                     /* enum profile_gap */
    uint16_t is_off_cpu;             /* Asleep in the kernel, or unmounted. */
    uint16_t is_unmounted;           /* The widths leave no padding, so that stances compare as bytes. */
};

struct profile_row {
    struct profile_stance stance;
    double seconds;
    uint64_t samples;

    /* Set by the analysis. */
    const char *wait;                /* Such as "sleeping"; NULL if it runs. */
    const struct profile_call *leaf; /* The youngest frame, or a mark after it. */
};

struct profile_totals {
    double seconds;                 /* By the clock. */
    double cpu_seconds;             /* Of the whole process. */
    double stopped_seconds;         /* Summed over all threads. */
    uint64_t ticks, stops;          /* Times at which threads were looked for, and at which one was stopped. */
    uint64_t samples, lost_samples; /* The first includes the second. */
    uint64_t approximate_samples;   /* In compiled code, at an instruction that the compiler has not described. */
    const char *loss;               /* Why the last lost sample was. A constant text, or NULL. */
};

struct profile {
    const struct jvm_facts *jvm;
    bool is_wall, has_native_frames;
    bool has_fine_debug_data; /* -XX:+DebugNonSafepoints */
    double rate;
    struct profile_totals totals;

    /* Each is in the order of its index. */
    VECTOR(struct profile_function *) functions;
    VECTOR(struct profile_line *) lines;
    VECTOR(struct profile_thread *) threads;
    VECTOR(struct profile_row *) rows; /* Some may have no time. */

    struct arena arena;
    struct interner function_by_name, thread_by_key, klass_by_name, row_by_stance;
    struct map line_by_key, call_by_key;
    struct buffer key;
};

struct profile_thread *profile_thread_named(struct profile *profile, const char *name, enum thread_kind kind);
/* The row for a thread as it stands, made if it is new. With a gap, only the thread's name and kind count. */
struct profile_row *profile_row_for(struct profile *profile, const struct java_thread *thread, bool is_off_cpu,
                                    enum profile_gap gap);
/* The row that has the same stack, and GAP_BEFORE_CALL. */
struct profile_row *profile_row_before_call(struct profile *profile, struct profile_row *row);
/* The call of a mark with this text. `caller` may be NULL. */
const struct profile_call *profile_mark(struct profile *profile, const struct profile_call *caller, const char *text);
/* A thread that stands as the row says. Its frames and lock are put into the arena. */
struct java_thread profile_row_thread(const struct profile_row *row, struct arena *arena);
/* Takes away all time and samples. Rows stay valid. */
void profile_reset(struct profile *profile);
/* Leaves it empty, with its settings. */
void profile_free(struct profile *profile);
