#include "cli/timing.h"

#include "analysis/why/burning.h"
#include "analysis/why/endless.h"
#include "base/clock.h"

#include <unistd.h>

enum {
    STEP_MICROSECONDS = 2000,
    ENOUGH_SURVEYS = 4
};

/* In units of --wait. */
static const double GLANCE = 0.1, COLLECTOR_WATCH = 1.6, LONGEST_WATCH = 1.9;

void timing_start(struct timing *timing, struct evidence *evidence, double wait_seconds) {
    *timing = (struct timing){.wait_seconds = wait_seconds};
    if (wait_seconds <= 0 || !evidence_can_run(evidence))
        return;
    struct error *error =
        follower_open(evidence, (struct runner_questions){runner_is_settled, runner_read_loops}, &timing->follower);
    timing->failure = error ? memory_copy_string(error->message) : NULL;
    error_free(error);
}

void timing_aim(struct timing *timing, const struct thread_dump *dump) {
    if (timing->follower)
        follower_aim(timing->follower, dump);
}

/* `seconds` are those since the first look. */
static bool is_undecided(const struct timing *timing, double seconds) {
    const struct activity *activity = follower_activity(timing->follower);
    if (seconds >= LONGEST_WATCH * timing->wait_seconds)
        return false;
    VECTOR_EACH (runner, &activity->runners) {
        if (burning_of(*runner).burn == BURN_UNKNOWN)
            return true;
    }
    /* In a storm the first look can take all that time, and the callers are still to be met. */
    bool lacks_surveys = activity->surveys < ENOUGH_SURVEYS && seconds < timing->wait_seconds;
    return activity_has_busy_collector(activity) &&
           (activity->seconds < COLLECTOR_WATCH * timing->wait_seconds || lacks_surveys);
}

void timing_run(struct timing *timing) {
    double start = clock_seconds();
    while (timing->follower && follower_step(timing->follower)) {
        double seconds = clock_seconds() - start;
        if (seconds >= GLANCE * timing->wait_seconds && !is_undecided(timing, seconds))
            break;
        usleep(STEP_MICROSECONDS);
    }
}

static bool sample(void *context, struct probe *probe) {
    struct timing *timing = context;
    if (timing->inner_wants_samples)
        timing->inner_wants_samples = timing->inner.sample(timing->inner.context, probe);
    else
        usleep(STEP_MICROSECONDS);
    return follower_step(timing->follower) || timing->inner_wants_samples;
}

static bool wants_more(void *context, struct probe *probe, double seconds, double limit) {
    struct timing *timing = context;
    timing->inner_wants_samples = true;
    return timing->inner.wants_more(timing->inner.context, probe, seconds, limit) || is_undecided(timing, seconds);
}

struct watcher timing_watcher(struct timing *timing, struct watcher inner) {
    timing->inner = inner;
    timing->inner_wants_samples = true;
    return timing->follower ? (struct watcher){sample, wants_more, timing} : inner;
}

void timing_finish(struct timing *timing, struct diagnosis *diagnosis, struct long_pause pause) {
    struct error *error = timing->follower ? follower_close(timing->follower, &diagnosis->activity) : NULL;
    const char *failure = error ? error->message : timing->failure;
    if (diagnosis->activity && (error || diagnosis->activity->seconds <= 0)) {
        activity_free(diagnosis->activity);
        diagnosis->activity = NULL;
        failure = failure ?: "it has exited";
    }
    if (diagnosis->activity)
        diagnosis->activity->pause = pause;
    diagnosis->why_unwatched = failure ? arena_printf(&diagnosis->arena, "it could not be watched: %s", failure)
                               : diagnosis->jvm->file      ? NULL
                               : timing->wait_seconds <= 0 ? "--wait 0 leaves no time to watch"
                                                           : "the process is stopped";
    error_free(error);
    free(timing->failure);
    *timing = (struct timing){0};
    if (!diagnosis->jvm->file)
        diagnosis_examine(diagnosis, NULL);
}

void timing_discard(struct timing *timing) {
    struct activity *activity = NULL;
    /* The look has failed, and its error says more. */
    error_free(timing->follower ? follower_close(timing->follower, &activity) : NULL);
    activity_free(activity);
    free(timing->failure);
}
