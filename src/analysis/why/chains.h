/* The way from threads that wait to their root cause, in words. Private to this folder. */
#pragma once

#include "analysis/why/examination.h"

/* Threads at which paths end for one reason, and all that they hold up. */
struct stoppage {
    thread_list ends, behind;
    thing_list things;        /* Those on the paths, and the executors whose queued tasks are held up. */
    const struct thing *root; /* What the first end waits for; NULL if it waits for no thing. */
    struct map known;
};

/* Adds an end or the first of a cycle, with all behind it. */
void stoppage_add(struct examination *examination, struct stoppage *stoppage, const struct java_thread *end);
void stoppage_free(struct stoppage *stoppage);

/* The threads that wait for it and are not idle, and its queued tasks. */
size_t thing_pressure(const struct wait_graph *graph, const struct thing *thing);
/* Whether it is a pool or an executor, which have checks of their own. */
bool thing_lends_or_runs(const struct thing *thing);
/* Such as "6 threads wait for a permit of a Semaphore". */
const char *chain_first_link(struct examination *examination, const struct thing *thing);
/* Such as "waits for a socket" or "are sleeping, in Bank.audit". */
const char *chain_doing(struct examination *examination, const struct java_thread *thread, bool is_plural);
/* Of a thing with an owner: "all of which wait for a socket", or "which is sleeping, in Bank.audit". */
const char *chain_next_step(struct examination *examination, const struct thing *thing);
/* What holds it up in the end, such as `"a" and 7 more wait for an answer from db:5432`. It has an owner. */
const char *chain_cause(struct examination *examination, const struct thing *thing);
/*
 * Sentences from the thing with the most behind it to the end, with each one's details. `via` may be NULL. A finding's
 * title has the way from `via`, or from the root. If there is no more to it, only the details are left. A pool
 * or an executor that is held up off that way is told of last.
 */
const char *chain_word(struct examination *examination, const struct stoppage *stoppage, const struct thing *via);
/* The same once round a circle. */
const char *chain_word_circle(struct examination *examination, const struct java_thread *first);
/* Adds the things' objects and their remedies, the root's first. */
void chain_add_things(struct examination *examination, struct finding *finding, const struct stoppage *stoppage);
/* Sentences with a space before each: what a finding of another kind leaves unsaid of what is not in a circle. */
const char *chain_word_rest(struct examination *examination, const struct stoppage *stoppage);
