/*
 * What the kernel tells of a process beside its memory, as texts. A process gives them as they are now, with no pause.
 * A capture keeps each in a note, and any other core has none. To keep a further one, add it here and in facts.c.
 */
#pragma once

#include "target/target.h"

enum target_fact {
    FACT_STATUS, /* These two are the files of /proc/PID. */
    FACT_SMAPS,
    FACT_LIMITS,       /* For target/limits.h. */
    FACT_SURROUNDINGS, /* For target/surroundings.h. */
    FACT_RESIDENT,     /* For target/residency/residency.h. */
    FACT_MONOTONIC,    /* For target/monotonic.h. */
    FACT_COUNT
};

/* Replaces the buffer's contents. Returns false if the target does not have the fact. */
bool target_read_fact(const struct target *target, enum target_fact fact, struct buffer *out);
/* Stored captures depend on it. */
const char *target_fact_name(enum target_fact fact);
