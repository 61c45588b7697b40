#include "target/thread_usage.h"

#include "base/parallel.h"
#include "target/procfs.h"

#include <time.h>
#include <unistd.h>

enum {
    LINE_BYTES = 1024,
    /* The fields of /proc/PID/task/ID/stat, as proc(5) numbers them. */
    FIELD_NAME = 2,
    FIELD_USER_TICKS = 14,
    FIELD_SYSTEM_TICKS = 15,
    FIELD_NICE = 19,
    FIELD_START_TICKS = 22
};

/* /proc/ID/stat would be that of the whole process, summed anew for each thread. */
static bool read_from_proc(int tasks, pid_t id, struct thread_usage *out) {
    char line[LINE_BYTES];
    long long fields[FIELD_START_TICKS + 1] = {0};
    /* The name may hold spaces and brackets, so count from its end. */
    const char *field = procfs_read_thread(tasks, id, "stat", NULL, line, sizeof line) ? strrchr(line, ')') : NULL;
    for (int number = FIELD_NAME + 1; field && number <= FIELD_START_TICKS; number++) {
        if ((field = strchr(field + 1, ' ')))
            fields[number] = strtoll(field, NULL, 10);
    }
    if (!field)
        return false;
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    double tick = 1 / (double)sysconf(_SC_CLK_TCK), started = (double)fields[FIELD_START_TICKS] * tick;
    /* The scheduler counts nanoseconds, in kernels that are built to tell. Too few ticks to count are not 0 ms. */
    double cpu = out->cpu_seconds; /* Known already for a thread that has slept through the reading. */
    if (cpu <= 0 && procfs_read_thread(tasks, id, "schedstat", NULL, line, sizeof line))
        cpu = (double)strtoull(line, NULL, 10) / 1e9;
    if (cpu <= 0)
        cpu = (double)(fields[FIELD_USER_TICKS] + fields[FIELD_SYSTEM_TICKS]) * tick;
    *out = (struct thread_usage){
        .cpu_seconds = cpu > 0 ? cpu : -1,
        .age_seconds = started > 0 ? (double)now.tv_sec + (double)now.tv_nsec / 1e9 - started : -1,
        .nice = (int)fields[FIELD_NICE],
        .has_nice = true,
    };
    return true;
}

struct reading {
    const struct target *target;
    int tasks;
    struct thread_usage **usages; /* In step with the target's threads. One that is not known becomes NULL. */
};

static void read_one(void *context, size_t worker UNUSED, size_t number) {
    const struct reading *reading = context;
    const struct target *target = reading->target;
    const struct os_thread *thread = &target->threads.items[number];
    *reading->usages[number] = (struct thread_usage){.cpu_seconds = thread->cpu_seconds, .age_seconds = -1};
    /* A core gives the first thread the time of the whole process. */
    if (!(target->is_live ? read_from_proc(reading->tasks, thread->id, reading->usages[number])
                          : thread->cpu_seconds > 0 && thread->id != target->process_id))
        reading->usages[number] = NULL;
}

void thread_usage_read(struct target *target, struct arena *arena, struct map *by_id) {
    size_t count = target->threads.count;
    struct reading reading = {target, target->is_live ? procfs_open_threads(target->process_id) : -1,
                              memory_allocate(count, sizeof *reading.usages)};
    for (size_t i = 0; i < count; i++)
        reading.usages[i] = ARENA_NEW(arena, struct thread_usage);
    parallel_for(procfs_workers(count), count, read_one, &reading);
    for (size_t i = 0; i < count; i++) {
        if (reading.usages[i])
            map_put(by_id, target->threads.items[i].id, reading.usages[i]);
    }
    free(reading.usages);
    if (reading.tasks >= 0)
        close(reading.tasks);
}
