/* The moment for which a diagnosis watches a process run. A zeroed struct watches nothing. */
#pragma once

#include "analysis/why/diagnosis.h"
#include "evidence/follower.h"

struct timing {
    struct follower *follower;
    double wait_seconds;
    struct watcher inner;
    bool inner_wants_samples;
    char *failure; /* Why the process could not be watched, or NULL. */
};

/* Before the first look, so that a collection that the look has to wait for counts too. */
void timing_start(struct timing *timing, struct evidence *evidence, double wait_seconds);
/* After it. Then comes one of the next two. */
void timing_aim(struct timing *timing, const struct thread_dump *dump);
/* Watches for as long as the running threads and the collector need, which in an idle JVM is a glance. */
void timing_run(struct timing *timing);
/* Goes on beside another watcher. */
struct watcher timing_watcher(struct timing *timing, struct watcher inner);
/* Gives the diagnosis what was seen, or the reason why nothing was, and examines it again. */
void timing_finish(struct timing *timing, struct diagnosis *diagnosis, struct long_pause pause);
/* In its place. */
void timing_discard(struct timing *timing);
