/* What the parts of the sentry share. They run within a reading of its sampler's, and add to the symptoms. */
#pragma once

#include "evidence/sampler/private.h"
#include "evidence/sentry.h"
#include "hotspot/threads/safepoint.h"

struct virtual_patrol {
    word_list objects;
    uint32_t collections; /* When they were listed. */
    double next_listing, next_round;
    struct virtual_states states;
    VECTOR(struct virtual_place {
        uint64_t key;
        double count, steady_count, since;
    }) places;
};

struct sentry {
    struct sampler *sampler;
    uint64_t (*place_of)(const struct java_thread *thread);
    struct symptoms symptoms;
    double now, elapsed; /* Since the look before. */

    /* patrol.c */
    struct map post_by_id;
    size_t next_active, next_quiet, quiet_left;
    double credit;      /* Of our own CPU time. */
    double unexplained; /* CPU time of the process that no clock that we have read accounts for. */
    struct virtual_patrol virtual;

    /* sentry.c */
    struct safepoint_variables safepoint;
    double process_seconds, usual_use, lull_since;
    double pause_share, cycle_rate, collecting_since, cycling_since;
    uint64_t stop_number;
    double stop_since; /* 0 while the JVM runs. */
    struct long_pause stop;
};

/* Adds to the symptom of that kind and key. */
void sentry_note(struct sentry *sentry, struct symptom symptom);
void patrol_threads(struct sentry *sentry);
void patrol_virtual_threads(struct sentry *sentry);
void patrol_free(struct sentry *sentry);
