/* OkHttp's dispatcher, which keeps calls in a queue of its own so that its executor never seems to be busy. */
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executor.h"
#include "analysis/waits/nearby.h"

static const struct method_pattern loops[] = {{".RealCall$AsyncCall", "execute"}, {".RealCall$AsyncCall", "run"}, {0}};

/* A web socket keeps its call for as long as it is open. */
static enum duty duty_of(const struct stack *stack, size_t loop) {
    static const struct method_pattern listening[] = {{".RealWebSocket", "loopReader"}, {0}};
    return stack_match(stack, loop, listening) == SIZE_MAX ? DUTY_TASK : DUTY_APART;
}

static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *worker, size_t loop,
                            uint64_t *progress UNUSED) {
    struct objects *objects = reader->objects;
    const char *name = worker->stack->frames[loop].location->method->holder->name;
    uint64_t call = objects_get(objects, frames_find_object(reader, worker, worker->stack->count, name), "this$0");
    return objects_get(objects, objects_get(objects, call, "client"), "dispatcher");
}

static uint64_t service_of(struct objects *objects, uint64_t dispatcher) {
    return objects_get(objects, dispatcher, "executorService")
               ?: objects_get(objects, dispatcher, "executorServiceOrNull");
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    struct objects *objects = reader->objects;
    uint64_t service = service_of(objects, executor->object),
             ready = objects_get(objects, executor->object, "readyAsyncCalls");
    size_t passed_on = 0;
    if (!collection_count(objects, ready, &executor->queued))
        return "readyAsyncCalls";
    /* The program may have given it an executor with a queue. */
    if (collection_count(objects, objects_get(objects, service, "workQueue"), &passed_on))
        executor->queued += passed_on;
    executor->name = arena_printf(reader->arena, "OkHttp's dispatcher (maxRequests %d, maxRequestsPerHost %d)",
                                  (int)objects_get(objects, executor->object, "maxRequests"),
                                  (int)objects_get(objects, executor->object, "maxRequestsPerHost"));
    executor->progress += objects_get(objects, ready, "head");
    executor->is_progress_partial = true;
    return NULL;
}

static void list_tasks(struct objects *objects, uint64_t executor, size_t limit, word_list *out) {
    collection_list(objects, objects_get(objects, executor, "readyAsyncCalls"), limit, out);
    collection_list(objects, objects_get(objects, service_of(objects, executor), "workQueue"), limit, out);
}

const struct executor_kind okhttp_kind = {"OkHttp",    "dispatcher",  loops,     duty_of,
                                          executor_of, read_executor, list_tasks};
