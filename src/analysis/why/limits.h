/* The checks for limits that a JVM has reached, now or in its past. Private to this folder. */
#pragma once

#include "analysis/why/examination.h"

/* What an OutOfMemoryError was thrown for. */
enum shortage {
    SHORT_OF_HEAP,
    SHORT_OF_METASPACE,
    SHORT_OF_CLASS_SPACE,
    SHORT_OF_DIRECT_MEMORY,
    SHORT_OF_THREADS,
    SHORT_OF_NATIVE_MEMORY,
    SHORT_OF_ARRAY_LENGTH,
    SHORTAGES
};

struct shortages {
    bool is_proved[SHORTAGES];
    const char *messages[SHORTAGES]; /* May be NULL. */
    double seconds[SHORTAGES];       /* Of the latest, after the JVM's start; 0 if it is not known. */
    bool has_other_spare;            /* One for the heap, metaspace or an overlong array, and nothing tells which. */
    bool has_other_made;             /* The same for the other kinds. It may not have been thrown. */
};

/* One judging of the limits. */
struct limit_survey {
    struct diagnosis *diagnosis;
    struct arena *arena;
    const struct heap_knowledge *known; /* NULL while the heap has not been read. */
    struct shortages shortages;
};

void shortages_find(struct limit_survey *survey);
bool shortages_may_include(const struct shortages *shortages, enum shortage shortage);

/* In this order. Those that the heap could tell more set `wants_overview`, `wants_holders` or `needs_heap`. */
void check_heap(struct limit_survey *survey);
void check_memory_limits(struct limit_survey *survey);
void check_thread_leaks(struct limit_survey *survey);
void check_past_errors(struct limit_survey *survey);

/* Valid until the next call. */
struct finding *limit_finding(struct limit_survey *survey, enum finding_kind kind, enum certainty certainty);

static inline unsigned percent(uint64_t part, uint64_t whole) {
    return (unsigned)(100.0 * (double)part / (double)MAX_OF(whole, 1) + 0.5);
}
