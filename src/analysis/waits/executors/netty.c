/* Netty's event loops. Each is an executor with one worker, which also serves the loop's channels. */
#include "analysis/phrases.h"
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executor.h"
#include "analysis/waits/frames.h"

#define LOOP_CLASS ".util.concurrent.SingleThreadEventExecutor"

static const struct method_pattern loops[] = {{LOOP_CLASS "$", "run"}, {0}};

static enum duty duty_of(const struct stack *stack, size_t loop) {
    static const struct method_pattern idling[] = {{LOOP_CLASS, "takeTask"},
                                                   {LOOP_CLASS, "confirmShutdown"},
                                                   {".channel.nio.", "select"},
                                                   {".channel.epoll.", "epollWait"},
                                                   {".channel.epoll.", "epollBusyWait"},
                                                   {".channel.uring.", "ioUringEnter"},
                                                   {0}};
    size_t own = stack_first_outside_jdk(stack);
    return own < loop && frame_matches(&stack->frames[own], idling) ? DUTY_IDLE : DUTY_TASK;
}

static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *worker, size_t loop,
                            uint64_t *progress UNUSED) {
    return objects_get(reader->objects, worker_find_runnable(reader, worker, loop, LOOP_CLASS), "this$0");
}

/* From Netty 4.2 on, a handler does the loop's input and output. */
static size_t count_channels(struct objects *objects, uint64_t loop) {
    uint64_t handler = objects_get(objects, loop, "ioHandler") ?: loop;
    uint64_t selector = objects_get(objects, handler, "unwrappedSelector") ?: objects_get(objects, handler, "selector");
    uint64_t channels = objects_get(objects, selector, "sun.nio.ch.SelectorImpl.keys")
                            ?: objects_get(objects, handler, "channels")
                            ?: objects_get(objects, handler, "registrations");
    size_t count = 0;
    return collection_count(objects, channels, &count) ? count : 0;
}

/* Netty's own reads and writes do not block. */
static bool is_serving(const struct java_thread *thread) {
    static const struct method_pattern transferring[] = {{"netty.channel.", ""}, {"netty.buffer.", ""}, {0}};
    size_t own = stack_first_outside_jdk(thread->stack);
    return thread->status == STATUS_RUNNABLE &&
           (thread_is_under_way(thread) ||
            (own < thread->stack->count && frame_matches(&thread->stack->frames[own], transferring)));
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    struct objects *objects = reader->objects;
    uint64_t queue = objects_get(objects, executor->object, "taskQueue");
    if (!collection_count(objects, queue, &executor->queued))
        return "taskQueue";
    executor->name =
        arena_printf(reader->arena, "event loop %s", phrase_thread(reader->arena, executor->workers.items[0]));
    executor->channels = is_serving(executor->workers.items[0]) ? 0 : count_channels(objects, executor->object);
    executor->is_progress_partial = executor->channels;
    executor->progress +=
        objects_get(objects, executor->object, "lastExecutionTime") + objects_get(objects, queue, "consumerIndex");
    return NULL;
}

static void list_tasks(struct objects *objects, uint64_t executor, size_t limit, word_list *out) {
    collection_list(objects, objects_get(objects, executor, "taskQueue"), limit, out);
    collection_list(objects, objects_get(objects, executor, "scheduledTaskQueue"), limit, out);
}

/* Whoever waits for a channel to close waits for the program's end, or the peer's. */
uint64_t netty_loop_of_promise(struct objects *objects, uint64_t promise) {
    if (!object_is_like(objects, promise, ".channel.DefaultChannelPromise") ||
        object_is_like(objects, promise, "$CloseFuture"))
        return 0;
    return objects_get(objects, objects_get(objects, promise, "channel"), "eventLoop");
}

const struct executor_kind netty_kind = {"Netty", "event loop", loops, duty_of, executor_of, read_executor, list_tasks};
