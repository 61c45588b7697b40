/* ForkJoinPool. Its control word differs in nearly every release, so workers and tasks are counted instead. */
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executor.h"

enum {
    PARALLELISM_MASK = 0xffff,
    MOST_QUEUES = 1 << 16
};

static const struct method_pattern loops[] = {{"java.util.concurrent.ForkJoinPool", "runWorker"}, {0}};

/* A carrier's tasks are virtual threads, which have a check of their own. */
static enum duty duty_of(const struct stack *stack, size_t loop) {
    static const struct method_pattern carrying[] = {{"java.lang.VirtualThread", "runContinuation"}, {0}};
    static const struct method_pattern working[] = {{"java.util.concurrent.ForkJoinTask", "doExec"}, {0}};
    if (stack_match(stack, loop, carrying) != SIZE_MAX)
        return DUTY_APART;
    return stack_match(stack, loop, working) == SIZE_MAX ? DUTY_IDLE : DUTY_TASK;
}

/* A worker takes its own tasks from the top of its queue. */
static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *worker, size_t loop UNUSED,
                            uint64_t *progress) {
    struct objects *objects = reader->objects;
    uint64_t queue = objects_get(objects, worker->object, "java.util.concurrent.ForkJoinWorkerThread.workQueue");
    *progress += hash_word(objects_get(objects, queue, "top"));
    return objects_get(objects, worker->object, "java.util.concurrent.ForkJoinWorkerThread.pool");
}

static uint64_t queues_of(struct objects *objects, uint64_t pool) {
    return objects_get(objects, pool, "java.util.concurrent.ForkJoinPool.queues")
               ?: objects_get(objects, pool, "java.util.concurrent.ForkJoinPool.workQueues");
}

/* The newest releases have a field for it. Those before keep it in the low bits of another. */
static size_t parallelism_of(struct objects *objects, uint64_t pool) {
    return (objects_get(objects, pool, "java.util.concurrent.ForkJoinPool.parallelism")
                ?: objects_get(objects, pool, "java.util.concurrent.ForkJoinPool.mode")
                ?: objects_get(objects, pool, "java.util.concurrent.ForkJoinPool.config")) &
           PARALLELISM_MASK;
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    static const char *const fields[] = {"base", "top", "array", NULL};
    struct objects *objects = reader->objects;
    uint64_t queues = queues_of(objects, executor->object);
    for (uint32_t i = 0, length = objects_length(objects, queues); i < MIN_OF(length, MOST_QUEUES); i++) {
        uint64_t queue = objects_element(objects, queues, i);
        const char *missing = queue ? object_lacks_field(objects, queue, fields) : NULL;
        if (missing)
            return missing;
        uint64_t base = objects_get(objects, queue, "base");
        int32_t count = (int32_t)(objects_get(objects, queue, "top") - base);
        executor->queued += count > 0 ? (size_t)count : 0;
        /* JDK 8 starts a new queue in the middle of its array, and a new queue is no progress. */
        executor->progress += base == objects_length(objects, objects_get(objects, queue, "array")) / 2 ? 0 : base;
    }
    /* The parts of a parallel stream wait in the queues while each worker goes through the elements of one. */
    executor->is_progress_partial = true;
    executor->has_room = executor->workers.count < parallelism_of(objects, executor->object);
    struct inspector *inspector = reader->inspector;
    if (executor->queued && inspector->read_boot_static &&
        inspector->read_boot_static(inspector, "java/util/concurrent/ForkJoinPool", "common") == executor->object)
        executor->name = "the common ForkJoinPool";
    return queues ? NULL : "queues";
}

static void list_tasks(struct objects *objects, uint64_t executor, size_t limit, word_list *out) {
    uint64_t queues = queues_of(objects, executor);
    for (uint32_t i = 0, length = objects_length(objects, queues); i < MIN_OF(length, MOST_QUEUES); i++) {
        uint64_t queue = objects_element(objects, queues, i);
        if (objects_get(objects, queue, "top") != objects_get(objects, queue, "base"))
            collection_list(objects, queue, limit, out);
    }
}

const struct executor_kind fork_join_kind = {"ForkJoinPool", "ForkJoinPool", loops,     duty_of,
                                             executor_of,    read_executor,  list_tasks};
