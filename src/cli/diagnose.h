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
    bool has_retained; /* And the ownership. */
};

/* Takes --wait. Close it on failure too. */
struct error *diagnosed_open(struct invocation *invocation, struct diagnosed *out);
/* Completes the heap's check, unless there is --no-heap. A failure makes the result partial. */
void diagnosed_read_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct retained_limits limits);
void diagnosed_close(struct diagnosed *diagnosed);
