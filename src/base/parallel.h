/* Spreading numbered jobs over the cores. */
#pragma once

#include <stddef.h>

enum {
    MOST_WORKERS = 64
};

/* The cores that this process may use and has the memory for, from 1 to MOST_WORKERS. */
size_t parallel_workers(void);
/* Calls `job` once for each number below `count`, on the caller's thread, which is worker 0, and up to `workers` in
 * all. */
void parallel_for(size_t workers, size_t count, void (*job)(void *context, size_t worker, size_t number),
                  void *context);

typedef void range_job(void *context, size_t worker, size_t first, size_t end);

/* The same for many small jobs: each call gets a range of the numbers. */
void parallel_for_ranges(size_t workers, size_t count, range_job *job, void *context);
