/*
 * Watching a process over time: where its threads spend their CPU or wall-clock time, and what its collector does.
 *
 * Only a thread that is running is stopped, for the copy of its stack, and one at a time. The cost follows the rate:
 * each tick takes a few hundred microseconds. The sampler works only inside the calls below. Between them the evidence
 * can be read in any other way, and nothing is held.
 *
 * Time passes in intervals. A sample goes into the profile at once, and gets its time when its interval is settled,
 * since only then is it known how much CPU it stands for. Intervals of one to ten seconds work best.
 */
#pragma once

#include "evidence/evidence.h"
#include "model/load.h"

struct sampling {
    double rate;        /* Ticks in a second. */
    bool is_wall;       /* Time counts whether a thread runs or not, and also that of unmounted virtual threads. */
    bool native_frames; /* Also samples the threads that run no Java code. */
    /* An interval's load then has its threads with what each is doing, and the counts of virtual threads. */
    bool lists_threads;
    /* Whether a thread's time goes into the profile. It sees only the name, id and kind. NULL takes all. */
    bool (*accepts)(const void *context, const struct java_thread *thread);
    const void *context;
};

struct sampler;

/* Fails for a file. The first interval starts now. Close the sampler before its evidence. On failure `*out` is NULL. */
struct error *sampler_open(struct evidence *evidence, struct sampling sampling, struct sampler **out);
/* Takes NULL. */
void sampler_close(struct sampler *sampler);

/* Samples until that clock_seconds(), or until the JVM has exited. What it has stays valid after a failure. */
struct error *sampler_run(struct sampler *sampler, double until) MUST_USE;
bool sampler_has_ended(const struct sampler *sampler);
/*
 * Ends an interval, and starts the next. Its time is added to the profile, and `out`, which the caller frees, says what
 * else has happened in it. After the JVM's exit, that is as much as had been seen.
 */
struct error *sampler_settle(struct sampler *sampler, struct jvm_load *out) MUST_USE;

/* It is the sampler's, and has all intervals. Right after one is settled, profile_reset() starts it anew. */
struct profile *sampler_profile(struct sampler *sampler);
