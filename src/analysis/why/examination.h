/* One look at a JVM, and the checks that turn it into findings. Private to this folder. */
#pragma once

#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/why/diagnosis.h"
#include "analysis/why/suspects.h"

enum {
    SHORTEST_QUEUE = 5,
    LONGEST_EVERYDAY_QUEUE = 20
};

#define WHY_NO_DESCRIPTORS "only a process or a capture tells its descriptors"

struct examination {
    struct diagnosis *diagnosis;
    const struct jvm_facts *jvm;
    struct inspector *inspector; /* Only while the JVM is held still. */
    struct arena *arena;
    struct wait_graph *graph;
    struct map finding_by_key;     /* To its index plus one. */
    struct map explained;          /* The threads at which paths end for a reason that a finding gives. */
    struct map leaked_descriptors; /* The numbers of the largest kind, if they are near their limit. */
    unsigned unsure_notes[FINDING_KINDS];
    bool is_told_of_other_dump[FINDING_KINDS];
    bool has_objects;     /* The evidence does. */
    bool needs_patience;  /* Something must be seen to stand still, for twice the usual time... */
    double watch_seconds; /* ...or for as long as its source asks. */
    bool awaits_silence;  /* Clients have had no answer, but not yet for long enough. */

    /* Read through the inspector. */
    struct suspects *suspects;
    thread_list keepers;  /* The threads that are no daemons, once main has returned. */
    thread_list requests; /* Those that sleep or poll in a request, if clients are owed an answer. */
    bool has_thread_died; /* Of an uncaught exception, at some time. */
    thread_list carriers;
    size_t parallelism; /* Of the carriers' pool. */
};

/* With the inspector. */
void carriers_read(struct examination *examination);
void keepers_read(struct examination *examination);
void netty_count_read(struct examination *examination);
void requests_read(struct examination *examination);

/* After it, in this order: the later ones leave out what the earlier have explained. */
void check_crash(struct examination *examination);
void check_cycles(struct examination *examination);
void check_ownerless(struct examination *examination);
void check_carriers(struct examination *examination);
void check_burning(struct examination *examination);
void check_roots(struct examination *examination);
void check_unawaited(struct examination *examination);
void check_queues(struct examination *examination);
void check_stocks(struct examination *examination);
void check_workers(struct examination *examination);
void check_clients(struct examination *examination);
void check_overload(struct examination *examination);
void check_exit(struct examination *examination);
void check_safepoint(struct examination *examination);
void check_collections(struct examination *examination);
void check_descriptors(struct examination *examination);
/* `earlier` is NULL in the first look. */
void check_throttling(struct examination *examination, const struct diagnosis *earlier);

/*
 * Counts a case, of which the kind, certainty, threads, key and identity are set. Returns the finding to fill in, valid
 * until the next call, or NULL if a similar one is there already.
 */
struct finding *finding_begin(struct examination *examination, struct finding finding);
/*
 * Sets the certainty of a case that is a suspect, by its verdict. After just one look it is `is_telling` that decides.
 * Returns false if it is no finding; its check then has a note with the description.
 */
bool finding_weigh(struct examination *examination, struct suspect *suspect, struct finding *finding, bool is_telling,
                   const char *description);
/* Notes threads that may be stuck, and asks for a second look. */
void check_note_unsure(struct examination *examination, enum finding_kind kind, const char *description);
/* Notes a suspect that is no finding. */
void check_note_suspect(struct diagnosis *diagnosis, const struct suspect *suspect);
void finding_add_thread(struct finding *finding, const struct java_thread *thread, const char *role);
/* Adds the largest groups among the threads. With a NULL role, each is described by what it waits for or does. */
void finding_add_groups(struct examination *examination, struct finding *finding, const thread_list *threads,
                        const char *role);
/* Its object, unless that is there already. */
void finding_add_thing(struct examination *examination, struct finding *finding, const struct thing *thing);
/* `arguments` follow `jloupe`, with %s for the target; NULL if there is no command. */
void finding_advise(struct diagnosis *diagnosis, struct finding *finding, const char *text, const char *arguments);
void finding_free(struct finding *finding);
void findings_rank(struct diagnosis *diagnosis);

/* The note of a check that needs an activity, and has none. */
const char *diagnosis_why_unwatched(const struct diagnosis *diagnosis);
/* Adds to the check's note. A check that has found something keeps that result. */
void check_note(struct diagnosis *diagnosis, enum finding_kind kind, enum check_result result, const char *note);

/* Notes that what a clear check looks for is a part of another finding. Only the first such case is named. */
void check_note_consequence(struct diagnosis *diagnosis, enum finding_kind kind, const char *description);

/* Leaves a check undone for want of facts. For a dump the note names the evidence that has them; else it is `usual`. */
void check_note_lack(struct diagnosis *diagnosis, enum finding_kind kind, const char *usual);

static inline void examination_explain(struct examination *examination, const struct java_thread *thread) {
    map_put(&examination->explained, (uintptr_t)thread, examination);
}

/* Asks for as much of the watch that the thing needs as there is time for. It may be NULL. */
static inline void examination_watch(struct examination *examination, const struct thing *thing) {
    double seconds = thing ? MIN_OF(thing->watch_seconds, LONGEST_WATCH_SECONDS) : 0;
    examination->watch_seconds = MAX_OF(examination->watch_seconds, seconds);
}

/* A clause for a sentence about work that no thread does, since a dead thread may have been meant to. May be empty. */
static inline const char *word_thread_death(const struct examination *examination) {
    return examination->has_thread_died ? ", and a thread has died of an uncaught exception" : "";
}
