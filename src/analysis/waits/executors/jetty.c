/* Jetty's QueuedThreadPool. */
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executor.h"

enum {
    MOST_SLOTS = 1 << 20
};

static const struct method_pattern loops[] = {{".util.thread.QueuedThreadPool$", "run"}, {0}};

/* Acceptors, selectors and reserved threads are jobs that do not end. The last two run requests at times. */
static enum duty duty_of(const struct stack *stack, size_t loop) {
    static const struct method_pattern idling[] = {{".util.thread.QueuedThreadPool", "idleJobPoll"}, {0}};
    static const struct method_pattern serving[] = {{".server.AbstractConnector$Acceptor", "run"},
                                                    {".io.ManagedSelector$SelectorProducer", "produce"},
                                                    {".util.thread.ReservedThreadExecutor$", "reservedWait"},
                                                    {".util.thread.ReservedThreadExecutor$", "waitForTask"},
                                                    {0}};
    static const struct method_pattern polling[] = {{"Queue", "take"}, {"Queue", "poll"}, {0}};
    if (stack_match(stack, loop, idling) != SIZE_MAX || (loop && frame_matches(&stack->frames[loop - 1], polling)))
        return DUTY_IDLE;
    return stack_match(stack, loop, serving) == SIZE_MAX ? DUTY_TASK : DUTY_APART;
}

static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *worker, size_t loop,
                            uint64_t *progress UNUSED) {
    return objects_get(reader->objects, worker_find_runnable(reader, worker, loop, ".util.thread.QueuedThreadPool"),
                       "this$0");
}

/* The pool counts no jobs, but the first in its ring moves on as they are taken. */
static uint32_t find_head(struct objects *objects, uint64_t ring) {
    uint32_t length = MIN_OF(objects_length(objects, ring), MOST_SLOTS);
    bool follows_job = length && objects_element(objects, ring, length - 1);
    for (uint32_t i = 0; i < length; i++) {
        bool is_job = objects_element(objects, ring, i);
        if (is_job && !follows_job)
            return i;
        follows_job = is_job;
    }
    return 0;
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    struct objects *objects = reader->objects;
    uint64_t jobs = objects_get(objects, executor->object, "_jobs");
    if (!collection_count(objects, jobs, &executor->queued))
        return "_jobs";
    const char *name = reader_text(reader, executor->object, "_name");
    executor->name = name ? arena_printf(reader->arena, "Jetty's pool \"%s\"", name) : NULL;
    executor->is_progress_partial =
        !object_has_field(objects, jobs, "_elements") && !object_has_field(objects, jobs, "takeIndex");
    executor->counts_tasks = !executor->is_progress_partial;
    if (executor->queued)
        executor->progress += find_head(objects, objects_get(objects, jobs, "_elements")) +
                              objects_get(objects, jobs, "java.util.concurrent.ArrayBlockingQueue.takeIndex");
    return NULL;
}

static void list_tasks(struct objects *objects, uint64_t executor, size_t limit, word_list *out) {
    collection_list(objects, objects_get(objects, executor, "_jobs"), limit, out);
}

const struct executor_kind jetty_kind = {"Jetty",     "Jetty's pool", loops,     duty_of,
                                         executor_of, read_executor,  list_tasks};
