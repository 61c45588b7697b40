/* What `why` and `report` share: making a diagnosis as their options say. */
#pragma once

#include "analysis/why/diagnosis.h"
#include "cli/command.h"

#define WAIT_OPTION                                                                                                    \
    { "wait", "MS", "time before a second snapshot of what could pass by itself; 500 by default, 0 for none", 0 }

/* A target with its diagnosis, and its heap if that has been read. */
struct diagnosed {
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
/* Completes the checks that need the heap, unless there is --no-heap. A failure makes the result partial. */
void diagnosed_read_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct heap_request request);
void diagnosed_close(struct diagnosed *diagnosed);
