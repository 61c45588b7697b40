/* Why a JVM hangs or has crashed: findings as data, in plain words. Their texts hold a target's text as it is. */
#pragma once

#include "analysis/heap/holders.h"
#include "analysis/heap/retained.h"
#include "analysis/memory/overview.h"
#include "analysis/waits/waits.h"
#include "analysis/why/course.h"
#include "model/activity.h"
#include "model/past_errors.h"

enum certainty {
    CERTAIN,    /* One look shows it, and waiting will not mend it. */
    UNCHANGED,  /* It could pass, but a second look found it with the same threads causing it. */
    RECURRING,  /* A second look found it with other threads. */
    SEEN_ONCE,  /* It could pass, and no second look could be had. */
    SEEN_WEAKLY /* Normal work looks the same, so one look is not enough to report it. */
};

/* Threads with one part in a finding. */
struct witness {
    const char *role; /* Such as "holds the lock, and is sleeping". */
    thread_list threads;
    bool shares_stack; /* Otherwise they are the rest, whose stacks are too many to show. */
};

struct exhibit {
    const char *role, *description;
    uint64_t address;
    uint64_t retained_bytes; /* Only in the heap's finding. */
};

struct advice {
    const char *text;
    const char *command; /* May be NULL. */
};

struct finding {
    enum finding_kind kind;
    enum certainty certainty;
    const char *title, *explanation;
    size_t threads; /* How many it holds up, with those of the similar ones. */
    size_t similar; /* Further cases at the same source lines, which are not shown. */
    VECTOR(struct witness) witnesses;
    VECTOR(struct exhibit) exhibits;
    VECTOR(struct advice) advice;

    double watched_seconds; /* If it rests on a watch, and not on snapshots. */

    uint64_t key;      /* Equal for similar ones, in any look. */
    uint64_t identity; /* Equal while the same threads cause it. */
    bool is_guess;     /* A healthy program can look like this, so it counts only while nothing moves. */
    bool is_judged;    /* Its check has weighed both looks already. */
};

typedef VECTOR(struct finding) finding_list;

enum check_result {
    CHECK_CLEAR,
    CHECK_FOUND,
    CHECK_PARTLY_DONE,
    CHECK_NOT_DONE,
    CHECK_NOT_APPLICABLE
};

struct check {
    enum check_result result;
    const char *note;    /* May be NULL for one that is clear or has found something. */
    bool is_consequence; /* Its subject is there, as a part of a finding of another kind. */
};

/* Whether it can be answered with a plain no. */
static inline bool check_is_denied(const struct check *check) {
    return check->result == CHECK_CLEAR && !check->is_consequence;
}

/* It points into the evidence, which must outlive it. */
struct diagnosis {
    const struct jvm_facts *jvm;
    struct surroundings surroundings;
    struct observation seen;
    struct arena arena;
    struct wait_graph graph;
    struct activity *activity; /* Its own; NULL if the target was not watched. Examine it again once that is set. */
    const char *why_unwatched; /* NULL for a file. */
    struct memory_use memory;  /* These two are read after the last look. */
    struct past_errors errors;
    struct area_use netty;  /* The direct memory that Netty counts by itself. It is read in the look. */
    bool needs_heap;        /* Only all of a struct heap_knowledge can tell whether it is full. */
    bool wants_overview;    /* Another limit seems to be reached. */
    bool wants_holders;     /* The ownership would add to a finding. */
    double seconds_between; /* The two looks; 0 after one. */
    finding_list findings;  /* The gravest first. */
    struct check checks[FINDING_KINDS];
    bool has_suspect; /* Something may be stuck, and is neither found nor ruled out. Its check names it. */
    bool wants_time;  /* A check needs a second look to measure a rate. */
    /* In a watch: the places of the long sleeps that the program had at its start. Any other is a stall. Else NULL. */
    const struct map *usual_sleeps;
    const char *growth; /* Says where virtual threads pile up, or is NULL; see growth.h. */
    struct course course;
    struct examination *examination;
};

/*
 * A diagnosis is made of one look, or of two if the first shows something that could pass. For each look:
 * diagnosis_new(), a reading into `surroundings`, an observation into `seen` that calls diagnosis_inspect(), in the
 * second diagnosis_compare(), and diagnosis_examine(). Then diagnosis_conclude(), on the later one.
 */
struct diagnosis *diagnosis_new(const struct jvm_facts *jvm);
void diagnosis_inspect(void *context, struct inspector *inspector);
/* `earlier` has been watched for so many seconds. Only in a second look. */
void diagnosis_compare(struct diagnosis *diagnosis, struct diagnosis *earlier, double seconds);
/* Makes the findings anew. `earlier` is NULL in the first look. */
void diagnosis_examine(struct diagnosis *diagnosis, const struct diagnosis *earlier);
/* Whether the heap could prove that a wait will not end, or tell who has a loan. Ask after the last look. */
bool diagnosis_wants_waits_in_heap(const struct diagnosis *diagnosis);
/* The heap was opened with `frames_in_chunks`. It need not outlive the call. Examine the diagnosis again after it. */
void diagnosis_add_waits_in_heap(struct diagnosis *diagnosis, struct heap *heap);
/* Leaves those questions open, for this reason. */
void diagnosis_skip_waits_in_heap(struct diagnosis *diagnosis, const char *reason);
bool diagnosis_wants_second_look(const struct diagnosis *diagnosis);
/* Whether a look after this later one could settle a silence that has lasted, but not yet for long enough. */
bool diagnosis_wants_further_look(const struct diagnosis *diagnosis);
/* Adds the places at which threads that others wait for are in a sleep of seconds; see `usual_sleeps`. */
void diagnosis_list_sleeps(const struct diagnosis *diagnosis, struct map *places);
/* What is to be watched until then. */
struct watcher diagnosis_watcher(struct diagnosis *diagnosis);
/* Then it takes a longer watch to tell a storm from a single collection. */
bool activity_has_busy_collector(const struct activity *activity);
/* The second look has failed, most likely because the process went on to its end. */
void diagnosis_doubt(struct diagnosis *diagnosis);
/* Keeps what could pass only if the earlier look, unless that is NULL, showed it too. */
void diagnosis_conclude(struct diagnosis *diagnosis, const struct diagnosis *earlier);

/* What a later reading of the heap has given. The last two may be NULL unless the diagnosis has asked for them. */
struct heap_knowledge {
    struct heap *heap;
    const struct ownership *ownership;
    const struct memory_overview *overview;
    const struct retained *retained;
};

/*
 * After diagnosis_conclude(), with `memory` and `errors` set: the checks of memory, of the number of threads and of
 * past errors. Call it with NULL, and again with the heap if that is read. `known` need not outlive the call.
 */
void diagnosis_judge_limits(struct diagnosis *diagnosis, const struct heap_knowledge *known);
/* Whether a finding on descriptors can say more with the heap. */
bool diagnosis_wants_descriptor_holders(const struct diagnosis *diagnosis);
void diagnosis_add_descriptor_holders(struct diagnosis *diagnosis, const struct ownership *ownership,
                                      struct objects *objects);
/* Leaves the heap's check undone, for this reason. */
void diagnosis_skip_heap(struct diagnosis *diagnosis, const char *reason);
/* After diagnosis_conclude(), if the look was at the last of a series of dumps. The series must outlive it. */
void diagnosis_add_course(struct diagnosis *diagnosis, const struct dump_series *series);
/* Names what the diagnosis of one dump of the series, by itself, has found and this one has not. */
void diagnosis_add_other_dump(struct diagnosis *diagnosis, const struct diagnosis *other, size_t number);
/* Takes NULL. */
void diagnosis_free(struct diagnosis *diagnosis);

/* Such as "lock_queue". */
const char *finding_kind_name(enum finding_kind kind);
/* Such as "many threads queued behind one owner". */
const char *check_subject(enum finding_kind kind);
/* What a clear result does and does not cover, such as "among those of the JDK"; NULL if the subject says it. */
const char *check_scope(enum finding_kind kind);
/* A sentence on how far the finding can be trusted; NULL for a certain one. */
const char *finding_caveat(struct diagnosis *diagnosis, const struct finding *finding);
