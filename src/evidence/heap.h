/* The start and end that the commands about the heap share. */
#pragma once

#include "base/temporary.h"
#include "evidence/evidence.h"
#include "hotspot/heap/census.h"

struct heap_target {
    struct vm *vm;
    struct heap *heap;
};

/*
 * A core is opened as it is. A process is copied into a temporary file, so that it is paused
 * for the copy and not for the analysis.
 */
struct error *open_heap(struct invocation *invocation, const char *target_name, struct heap_target *out);
/* The same for a vm that is open already. It is taken over, also on failure. */
struct error *open_heap_of(struct invocation *invocation, struct vm *vm, struct heap_target *out);
void close_heap(struct heap_target *target);

/* What a copy of the process will take. */
struct temporary_size capture_size(struct vm *process);

/* The members "coverage" and "bytes_not_understood". */
void json_coverage(struct output *output, const struct census *census);
