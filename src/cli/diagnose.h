/* What `why` and `report` share: making a diagnosis as their options say. */
#pragma once

#include "analysis/why/diagnosis.h"
#include "cli/command.h"

#define WAIT_OPTION                                                                                                    \
    { "wait", "MS", "look again after MS milliseconds to see if a wait lasts; 500 by default, 0 to look once", 0 }

struct diagnose_options {
    bool spares_heap;               /* It is copied only for a JVM that shows a finding without it. */
    struct long_pause pause;        /* One that has just been seen. */
    const struct map *usual_sleeps; /* See struct diagnosis. */
};

/* A target with its diagnosis, and its heap if that has been read. */
struct diagnosed {
    struct diagnose_options options;
    struct evidence *evidence;
    struct diagnosis *diagnosis;
    struct heap *heap;
    struct retained retained;
    struct ownership *ownership;
    struct memory_overview overview;
    bool has_retained; /* And the two after it. */
};

struct heap_request {
    bool wants_all; /* Otherwise only what the diagnosis asks for is read, which is mostly nothing. */
    struct retained_limits retained;
    struct overview_request overview;
};

/* Takes --wait. Close it on failure too. */
struct error *diagnosed_open(struct invocation *invocation, struct diagnosed *out);
struct error *diagnosed_open_with(struct invocation *invocation, struct diagnose_options options,
                                  struct diagnosed *out);
/* Completes the checks that need the heap, unless there is --no-heap. A failure makes the result partial. */
void diagnosed_read_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct heap_request request);
void diagnosed_close(struct diagnosed *diagnosed);
