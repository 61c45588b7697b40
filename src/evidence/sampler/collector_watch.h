/* The part of an activity that is about collections and safepoints. All but the first two need a sampler's reading. */
#pragma once

#include "evidence/sampler/private.h"
#include "hotspot/threads/safepoint.h"
#include "model/activity.h"

struct collector_watch {
    struct sampler *sampler;
    struct activity *activity;
    struct safepoint_variables safepoint;
    double looked, next_survey;
    size_t next_surveyed;
};

/* Right after the sampler is opened. */
void collector_watch_start(struct collector_watch *watch, struct sampler *sampler, struct activity *activity);
/* After a long time without a look. */
void collector_watch_resume(struct collector_watch *watch);
void collector_watch_look(struct collector_watch *watch);
void collector_watch_finish(struct collector_watch *watch);
/* It changes when the references in a thread's frames may have. */
uint64_t collector_watch_epoch(const struct collector_watch *watch);
/* Whether the JVM is at a safepoint, or on its way to one. */
bool collector_watch_is_stopped(const struct collector_watch *watch);

/* Of a thread that sleeps: it has called nothing that waits, so the JVM holds it. The row has a call. */
bool row_is_held_in_java(const struct profile_row *row);
