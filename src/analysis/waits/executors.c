#include "analysis/waits/executors.h"

#include "base/cstring.h"
#include "base/loop_guard.h"

enum {
    DEEPEST_WRAPPING = 3,
    WORKER_COUNT_MASK = (1 << 29) - 1, /* Of ThreadPoolExecutor.ctl */
    LONGEST_QUEUE = 1 << 20,
    DEEPEST_CAPTURE = 4
};

/* Thread factories wrap the worker in runnables of their own. */
static uint64_t find_worker(struct objects *objects, uint64_t object, uint64_t thread, int depth) {
    struct klass *klass = objects_class_of(objects, object);
    if (klass && string_ends_with(klass->name, ".ThreadPoolExecutor$Worker"))
        return objects_get(objects, object, "thread") == thread ? object : 0;
    for (; klass && !klass->is_array && depth <= DEEPEST_WRAPPING; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (const struct java_field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
            uint64_t worker = !(field->access & ACC_STATIC) && string_equals(field->signature, "Ljava/lang/Runnable;")
                                  ? find_worker(objects, objects_read_field(objects, object, field), thread, depth + 1)
                                  : 0;
            if (worker)
                return worker;
        }
    }
    return 0;
}

struct pool_worker executor_worker_of(struct objects *objects, uint64_t thread) {
    /* A platform thread has its task in a holder from JDK 19 on. A virtual one has it behind its continuation. */
    uint64_t continuation = objects_get(objects, thread, "java.lang.VirtualThread.cont");
    uint64_t starts[] = {thread, objects_get(objects, thread, "java.lang.Thread.holder"), continuation};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        uint64_t worker = find_worker(objects, starts[i], thread, 0);
        if (worker)
            return (struct pool_worker){objects_get(objects, worker, "this$0"),
                                        objects_get(objects, worker, "completedTasks")};
    }
    return (struct pool_worker){0};
}

size_t executor_worker_count(struct objects *objects, uint64_t executor) {
    return objects_get(objects, objects_get(objects, executor, "ctl"), "value") & WORKER_COUNT_MASK;
}

bool executor_queued_tasks(struct objects *objects, uint64_t executor, word_list *out) {
    uint64_t queue = objects_get(objects, executor, "workQueue");
    uint64_t slots =
        objects_get(objects, queue, "java.util.concurrent.ArrayBlockingQueue.items") |
        objects_get(objects, queue, "java.util.concurrent.PriorityBlockingQueue.queue") |
        objects_get(objects, queue, "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.queue");
    for (uint32_t i = 0, length = objects_length(objects, slots); i < MIN_OF(length, LONGEST_QUEUE); i++) {
        uint64_t task = objects_element(objects, slots, i);
        if (task)
            VECTOR_PUSH(out, task);
    }
    uint64_t node = objects_get(objects, queue, "java.util.concurrent.LinkedBlockingQueue.head") |
                    objects_get(objects, queue, "java.util.concurrent.LinkedBlockingDeque.first") |
                    objects_get(objects, queue, "java.util.concurrent.LinkedTransferQueue.head");
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, node) && out->count < LONGEST_QUEUE;) {
        uint64_t task = objects_get(objects, node, "item");
        if (task)
            VECTOR_PUSH(out, task);
        node = objects_get(objects, node, "next");
    }
    const struct klass *klass = objects_class_of(objects, queue);
    while (klass && !string_starts_with(klass->name, "java.util.concurrent."))
        klass = klass->super;
    return klass;
}

/* A CompletableFuture has a stack of what its completion sets off: waiting threads, and further stages. */
static uint64_t first_dependent(struct objects *objects, uint64_t future) {
    return objects_get(objects, future, "java.util.concurrent.CompletableFuture.stack");
}

/* orTimeout() and completeOnTimeout() leave a stage behind that is to cancel their timer. */
static bool has_timeout(struct objects *objects, uint64_t future) {
    uint64_t next = first_dependent(objects, future);
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, next); next = objects_get(objects, next, "next")) {
        const struct klass *action = objects_class_of(objects, objects_get(objects, next, "fn"));
        if (action && string_equals(action->name, "java.util.concurrent.CompletableFuture$Canceller"))
            return true;
    }
    return false;
}

static void add_waiters_of_future(struct objects *objects, uint64_t first, uint64_t task, struct task_blockers *out) {
    word_list pending = {0};
    VECTOR_PUSH(&pending, first);
    while (pending.count) {
        uint64_t future = pending.items[--pending.count];
        uint64_t next = first_dependent(objects, future);
        if (!next || map_get(&out->task_by_blocker, next))
            continue;
        bool expires = map_get(&out->expiring, future) || has_timeout(objects, future);
        for (; next && !map_get(&out->task_by_blocker, next); next = objects_get(objects, next, "next")) {
            map_put(&out->task_by_blocker, next, (void *)task);
            /* A stage that takes either of two results may get the other. */
            uint64_t shared = objects_get(objects, next, "java.util.concurrent.CompletableFuture$CoCompletion.base");
            const struct klass *klass = objects_class_of(objects, shared ? shared : next);
            uint64_t stage = objects_get(objects, shared ? shared : next, "dep");
            if (stage && klass && !strstr(klass->name, "$Or") && !strstr(klass->name, "$AnyOf"))
                VECTOR_PUSH(&pending, stage);
            if (expires)
                map_put(&out->expiring, stage ? stage : next, out);
        }
    }
    VECTOR_FREE(&pending);
}

void executor_task_add_blockers(struct objects *objects, uint64_t task, struct task_blockers *out) {
    const struct klass *klass = objects_class_of(objects, task);
    if (objects_get(objects, task, "java.util.concurrent.FutureTask.state"))
        return; /* It was cancelled, and its waiters are about to wake. */
    map_put(&out->task_by_blocker, task, (void *)task);
    if (klass && string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$"))
        add_waiters_of_future(objects, objects_get(objects, task, "dep"), task, out);
    if (!klass_is_a(klass, "java.util.concurrent.ExecutorCompletionService$QueueingFuture"))
        return;
    uint64_t results = objects_get(objects, task, "completionQueue");
    results = results ? results : objects_get(objects, objects_get(objects, task, "this$0"), "completionQueue");
    uint64_t blockers[] = {objects_get(objects, task, "task"), objects_get(objects, results, "notEmpty")};
    for (size_t i = 0; i < COUNT_OF(blockers); i++) {
        if (blockers[i])
            map_put(&out->task_by_blocker, blockers[i], (void *)task);
    }
}

static bool is_jdk_wrapper(const struct klass *klass) {
    return klass_is_a(klass, "java.util.concurrent.FutureTask") ||
           string_starts_with(klass->name, "java.util.concurrent.Executors$") ||
           string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$Async");
}

struct capture_search {
    struct objects *objects;
    uint64_t task;
    struct map seen;
    struct task_blockers *out;
};

static void add_captured(struct capture_search *search, uint64_t object, int depth) {
    struct objects *objects = search->objects;
    struct klass *klass = objects_class_of(objects, object);
    if (!klass || klass->is_array || map_get(&search->seen, object))
        return;
    map_put(&search->seen, object, search);
    uint64_t blocker = klass_is_a(klass, "java.util.concurrent.FutureTask")
                           ? object
                           : objects_get_as(objects, object, klass, "java.util.concurrent.CountDownLatch.sync");
    if (blocker)
        map_put(&search->out->task_by_blocker, blocker, (void *)search->task);
    add_waiters_of_future(objects, object, search->task, search->out);
    if (depth == DEEPEST_CAPTURE || (string_starts_with(klass->name, "java.") && !is_jdk_wrapper(klass)))
        return;
    for (; klass; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (const struct java_field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
            offset_list offsets = {0};
            if (field->flat)
                flat_list_references(field->flat, field->offset, &offsets);
            else if (!(field->access & ACC_STATIC) && field->signature[0] == 'L')
                VECTOR_PUSH(&offsets, field->offset);
            VECTOR_EACH (offset, &offsets)
                add_captured(search, objects_reference_at(objects, object, *offset), depth + 1);
            VECTOR_FREE(&offsets);
        }
    }
}

void executor_tasks_add_captured(struct objects *objects, const uint64_t *tasks, size_t count,
                                 struct task_blockers *out) {
    struct capture_search search = {.objects = objects, .out = out};
    for (size_t i = 0; i < count; i++) {
        search.task = tasks[i];
        add_captured(&search, tasks[i], 0);
    }
    map_free(&search.seen);
}

void task_blockers_free(struct task_blockers *blockers) {
    map_free(&blockers->task_by_blocker);
    map_free(&blockers->expiring);
}
