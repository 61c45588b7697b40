/* Cheap signs that a process may be stalling. They prove nothing, and only say when a diagnosis is worth its cost. */
#pragma once

#include "model/activity.h"

enum symptom_kind {
    SYMPTOM_WAITING,    /* Threads that were at work have not run since they came to one place. */
    SYMPTOM_UNMOUNTED,  /* Virtual threads have one state and wait for one class of thing. */
    SYMPTOM_RUNNING,    /* Threads have not been seen asleep. */
    SYMPTOM_COLLECTING, /* Its count is in twentieths of the time. */
    SYMPTOM_CYCLING,    /* Its count is that of concurrent collections in a second. */
    SYMPTOM_SAFEPOINT,  /* The JVM waits for a thread to stop. */
    SYMPTOM_LULL,       /* A process that was busy has all but stopped. */
};

struct symptom {
    enum symptom_kind kind;
    uint64_t key; /* Tells it from others of its kind, for as long as the process lives. */
    double count;
    double seconds; /* For which it has lasted, in the thread that has had it longest. */
};

struct symptoms {
    VECTOR(struct symptom) all;
    struct long_pause pause; /* Of 0 seconds unless one has just ended, or goes on and on. */
};
