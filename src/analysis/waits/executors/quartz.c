/* Quartz's SimpleThreadPool. It has no queue: triggers stay in the job store until a worker is free. */
#include "analysis/waits/executors/executor.h"

enum {
    MOST_DATED_TRIGGERS = 10000,
    DEEPEST_TREE = 64
};

static const struct method_pattern loops[] = {{".SimpleThreadPool$WorkerThread", "run"}, {0}};

static enum duty duty_of(const struct stack *stack, size_t loop) {
    return stack_first_outside_jdk(stack) == loop ? DUTY_IDLE : DUTY_TASK;
}

static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *worker, size_t loop UNUSED,
                            uint64_t *progress UNUSED) {
    return objects_get(reader->objects, worker->object, "tp");
}

/* The thread that hands triggers to this pool, or 0. */
static uint64_t find_scheduler(struct wait_reader *reader, uint64_t pool) {
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (objects_get(reader->objects, objects_get(reader->objects, thread->object, "qsRsrcs"), "threadPool") == pool)
            return thread->object;
    }
    return 0;
}

/* The tree is sorted by time. */
static size_t count_due(struct objects *objects, uint64_t node, int64_t now, size_t count, int depth) {
    if (!node || count >= MOST_DATED_TRIGGERS || depth == DEEPEST_TREE)
        return count;
    count = count_due(objects, objects_get(objects, node, "left"), now, count, depth + 1);
    uint64_t trigger = objects_get(objects, objects_get(objects, node, "key"), "trigger");
    int64_t time = (int64_t)objects_get(objects, objects_get(objects, trigger, "nextFireTime"), "fastTime");
    return time && time <= now ? count_due(objects, objects_get(objects, node, "right"), now, count + 1, depth + 1)
                               : count;
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    struct objects *objects = reader->objects;
    uint64_t scheduler = find_scheduler(reader, executor->object);
    /* It has been shut down, so nothing more will fire. */
    if (!scheduler)
        return NULL;
    uint64_t store = objects_get(objects, objects_get(objects, scheduler, "qsRsrcs"), "jobStore");
    uint64_t tree = objects_get(objects, objects_get(objects, store, "timeTriggers"), "m");
    uint64_t jobs = objects_get(objects, objects_get(objects, scheduler, "qs"), "jobMgr");
    if (!object_has_field(objects, jobs, "numJobsFired"))
        return "numJobsFired";
    executor->progress += (uint64_t)object_number(objects, jobs, "numJobsFired");
    int64_t now =
        reader->seen && reader->seen->surroundings->is_known ? reader->seen->surroundings->survey.calendar_ms : 0;
    /* A store in a database does not show its triggers. */
    if (!tree || now <= 0)
        executor->undated = 1;
    else if (!objects_get(objects, scheduler, "paused"))
        executor->queued = count_due(objects, objects_get(objects, tree, "root"), now, 0, 0);
    return NULL;
}

const struct executor_kind quartz_kind = {"Quartz", "Quartz's pool", loops, duty_of, executor_of, read_executor, NULL};
