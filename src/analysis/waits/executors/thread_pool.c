/* ThreadPoolExecutor with its scheduled kind, and copies such as Tomcat's. */
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executor.h"

enum {
    WORKER_COUNT_MASK = (1 << 29) - 1, /* Of ThreadPoolExecutor.ctl */
    MOST_DATED_TASKS = 100000
};

static const struct method_pattern loops[] = {{".ThreadPoolExecutor", "runWorker"}, {0}};

static enum duty duty_of(const struct stack *stack, size_t loop) {
    static const struct method_pattern idling[] = {{".ThreadPoolExecutor", "getTask"}, {0}};
    return loop && frame_matches(&stack->frames[loop - 1], idling) ? DUTY_IDLE : DUTY_TASK;
}

static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *thread, size_t loop,
                            uint64_t *progress) {
    uint64_t worker = worker_find_runnable(reader, thread, loop, ".ThreadPoolExecutor");
    *progress += objects_get(reader->objects, worker, "completedTasks");
    return objects_get(reader->objects, worker, "this$0");
}

/* The queue is a binary heap by time, so the tasks that are due are its top. */
static size_t count_due(struct objects *objects, uint64_t heap, uint32_t index, int64_t now, size_t count) {
    uint64_t task = count < MOST_DATED_TASKS ? objects_element(objects, heap, index) : 0;
    if (!task || (int64_t)(objects_get(objects, task, "time") - (uint64_t)now) > 0)
        return count;
    count += !objects_get(objects, task, "java.util.concurrent.FutureTask.state");
    return count_due(objects, heap, 2 * index + 2, now, count_due(objects, heap, 2 * index + 1, now, count));
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    static const char *const fields[] = {"ctl", "workQueue", "completedTaskCount", NULL};
    struct objects *objects = reader->objects;
    const char *missing = object_lacks_field(objects, executor->object, fields);
    uint64_t queue = objects_get(objects, executor->object, "workQueue");
    if (missing || !collection_count(objects, queue, &executor->queued))
        return missing ? missing : "workQueue";
    executor->progress += objects_get(objects, executor->object, "completedTaskCount");
    executor->counts_tasks = true;
    executor->has_room =
        (size_t)(object_number(objects, executor->object, "ctl") & WORKER_COUNT_MASK) > executor->workers.count;
    uint64_t timers =
        objects_get(objects, queue, "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.queue");
    int64_t now = reader->seen ? reader->seen->nano_time : 0;
    if (timers) {
        executor->undated = now ? 0 : executor->queued;
        executor->queued = now ? count_due(objects, timers, 0, now, 0) : 0;
    }
    return NULL;
}

static void list_tasks(struct objects *objects, uint64_t executor, size_t limit, word_list *out) {
    collection_list(objects, objects_get(objects, executor, "workQueue"), limit, out);
}

const struct executor_kind thread_pool_kind = {"ThreadPoolExecutor", "executor",    loops,     duty_of,
                                               executor_of,          read_executor, list_tasks};
