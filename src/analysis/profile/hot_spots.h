/* What stands out in a profile: its hottest methods, call paths, waits and threads. Each list has the largest first. */
#pragma once

#include "model/profile.h"

struct hot_method {
    const struct profile_function *function;
    double self_seconds, total_seconds;
    const struct location *hottest_line; /* By its own time; NULL if it has none. */
};

/* A frame of a path. */
struct path_step {
    const struct location *location;
    bool follows_gap; /* Younger frames are left out right before it. */
};

/* The stacks whose telling frames are in the same methods: the top, the program's own code, and its nearest callers. */
struct hot_path {
    double seconds;
    const char *wait;                  /* NULL if the threads run. */
    const struct profile_row *example; /* The one with the most time, whose lines the steps have. */
    size_t count;
    const struct path_step *steps; /* Youngest first. */
};

struct hot_share {
    const char *name;
    double seconds;
    enum thread_kind kind; /* Of a thread. */
};

typedef VECTOR(struct hot_share) hot_share_list;

/* It points into its profile. */
struct hot_spots {
    const struct profile *profile;
    double seconds; /* Of all rows: what the shares are of. */
    double lost_seconds, not_sampled_seconds;
    VECTOR(struct hot_method) methods;
    VECTOR(struct hot_path) paths;
    hot_share_list waits; /* With "running"; only of a wall-clock profile. */
    hot_share_list threads;
    hot_share_list unshown_threads;
    double unshown_seconds;
    struct arena arena;
};

/* Sets the row's wait and leaf. */
void profile_row_explain(struct profile *profile, struct profile_row *row);
/* Explains each row that has time. */
void hot_spots_find(struct profile *profile, struct hot_spots *out);
void hot_spots_free(struct hot_spots *spots);
/* Warns if too much of the time has no stack. */
void hot_spots_warn(const struct hot_spots *spots);
/* Says how far lines and inlined methods can be trusted. NULL if under 1% of the samples are in doubt. */
const char *hot_spots_inlining_note(struct hot_spots *spots);

static inline double hot_spots_percent(const struct hot_spots *spots, double seconds) {
    return spots->seconds > 0 ? 100 * seconds / spots->seconds : 0;
}
