#include "base/parallel.h"

#include "base/budget/budget.h"
#include "base/macros.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    RANGE_LENGTH = 1 << 16,
    BYTES_PER_WORKER = 2 << 20 /* For its stack, and what libraries allocate for it. */
};

struct work {
    atomic_size_t next_number, next_worker;
    size_t count;
    void (*job)(void *context, size_t worker, size_t number);
    void *context;
};

size_t parallel_workers(void) {
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_WORKERS;
    uint64_t affordable = count > 1 ? budget_read().most / BYTES_PER_WORKER : 1;
    return MAX_OF(MIN_OF((uint64_t)MIN_OF(count, MOST_WORKERS), affordable), 1);
}

static void take_jobs(struct work *work, size_t worker) {
    for (size_t number; (number = work->next_number++) < work->count;)
        work->job(work->context, worker, number);
}

static void *help(void *argument) {
    struct work *work = argument;
    take_jobs(work, work->next_worker++);
    return NULL;
}

void parallel_for(size_t workers, size_t count, void (*job)(void *context, size_t worker, size_t number),
                  void *context) {
    struct work work = {.next_worker = 1, .count = count, .job = job, .context = context};
    pthread_t helpers[MOST_WORKERS];
    size_t started = 0;
    /* A thread that cannot be started only makes it slower. */
    while (started + 1 < MIN_OF(workers, count) && pthread_create(&helpers[started], NULL, help, &work) == 0)
        started++;
    take_jobs(&work, 0);
    while (started)
        pthread_join(helpers[--started], NULL);
}

struct ranges {
    size_t count;
    range_job *job;
    void *context;
};

static void do_range(void *context, size_t worker, size_t number) {
    const struct ranges *ranges = context;
    ranges->job(ranges->context, worker, number * RANGE_LENGTH, MIN_OF((number + 1) * RANGE_LENGTH, ranges->count));
}

void parallel_for_ranges(size_t workers, size_t count, range_job *job, void *context) {
    parallel_for(workers, (count + RANGE_LENGTH - 1) / RANGE_LENGTH, do_range, &(struct ranges){count, job, context});
}
