#include "analysis/waits/executors.h"

#include "base/cstring.h"
#include "base/loop_guard.h"
#include "hotspot/metadata/flat.h"

enum {
    DEEPEST_WRAPPING = 3,
    WORKER_COUNT_MASK = (1 << 29) - 1, /* Of ThreadPoolExecutor.ctl */
    LONGEST_QUEUE = 1 << 20,
    DEEPEST_CAPTURE = 4
};

/* Thread factories wrap the worker in runnables of their own. */
static uint64_t find_worker(struct vm *vm, uint64_t object, uint64_t thread, int depth) {
    struct klass *klass = object_klass(vm, object);
    if (klass && string_ends_with(klass->name, ".ThreadPoolExecutor$Worker"))
        return object_get(vm, object, "thread") == thread ? object : 0;
    for (; klass && klass->layout_helper >= 0 && depth <= DEEPEST_WRAPPING; klass = klass->super) {
        klass_read_fields(vm, klass);
        for (const struct java_field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
            uint64_t worker = !(field->access & ACC_STATIC) && string_equals(field->signature, "Ljava/lang/Runnable;")
                                  ? find_worker(vm, object_load(vm, object + field->offset), thread, depth + 1)
                                  : 0;
            if (worker)
                return worker;
        }
    }
    return 0;
}

struct pool_worker executor_worker_of(struct vm *vm, uint64_t thread) {
    /* A platform thread has its task in a holder from JDK 19 on. A virtual one has it behind its continuation. */
    uint64_t continuation = object_get(vm, thread, "java.lang.VirtualThread.cont");
    uint64_t starts[] = {thread, object_get(vm, thread, "java.lang.Thread.holder"), continuation};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        uint64_t worker = find_worker(vm, starts[i], thread, 0);
        if (worker)
            return (struct pool_worker){object_get(vm, worker, "this$0"), object_get(vm, worker, "completedTasks")};
    }
    return (struct pool_worker){0};
}

size_t executor_worker_count(struct vm *vm, uint64_t executor) {
    return object_get(vm, object_get(vm, executor, "ctl"), "value") & WORKER_COUNT_MASK;
}

bool executor_queued_tasks(struct vm *vm, uint64_t executor, word_list *out) {
    uint64_t queue = object_get(vm, executor, "workQueue");
    struct java_array slots = object_as_array(
        vm, object_get(vm, queue, "java.util.concurrent.ArrayBlockingQueue.items") |
                object_get(vm, queue, "java.util.concurrent.PriorityBlockingQueue.queue") |
                object_get(vm, queue, "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.queue"));
    for (uint32_t i = 0; i < MIN_OF(slots.length, LONGEST_QUEUE); i++) {
        uint64_t task = object_load(vm, slots.elements + (uint64_t)i * slots.element_size);
        if (task)
            VECTOR_PUSH(out, task);
    }
    uint64_t node = object_get(vm, queue, "java.util.concurrent.LinkedBlockingQueue.head") |
                    object_get(vm, queue, "java.util.concurrent.LinkedBlockingDeque.first") |
                    object_get(vm, queue, "java.util.concurrent.LinkedTransferQueue.head");
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, node) && out->count < LONGEST_QUEUE;) {
        uint64_t task = object_get(vm, node, "item");
        if (task)
            VECTOR_PUSH(out, task);
        node = object_get(vm, node, "next");
    }
    const struct klass *klass = object_klass(vm, queue);
    while (klass && !string_starts_with(klass->name, "java.util.concurrent."))
        klass = klass->super;
    return klass;
}

/* A CompletableFuture has a stack of what its completion sets off: waiting threads, and further stages. */
static uint64_t first_dependent(struct vm *vm, uint64_t future) {
    return object_get(vm, future, "java.util.concurrent.CompletableFuture.stack");
}

/* orTimeout() and completeOnTimeout() leave a stage behind that is to cancel their timer. */
static bool has_timeout(struct vm *vm, uint64_t future) {
    uint64_t next = first_dependent(vm, future);
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, next); next = object_get(vm, next, "next")) {
        const struct klass *action = object_klass(vm, object_get(vm, next, "fn"));
        if (action && string_equals(action->name, "java.util.concurrent.CompletableFuture$Canceller"))
            return true;
    }
    return false;
}

static void add_waiters_of_future(struct vm *vm, uint64_t first, uint64_t task, struct task_blockers *out) {
    word_list pending = {0};
    VECTOR_PUSH(&pending, first);
    while (pending.count) {
        uint64_t future = pending.items[--pending.count];
        uint64_t next = first_dependent(vm, future);
        if (!next || map_get(&out->task_by_blocker, next))
            continue;
        bool expires = map_get(&out->expiring, future) || has_timeout(vm, future);
        for (; next && !map_get(&out->task_by_blocker, next); next = object_get(vm, next, "next")) {
            map_put(&out->task_by_blocker, next, (void *)task);
            /* A stage that takes either of two results may get the other. */
            uint64_t shared = object_get(vm, next, "java.util.concurrent.CompletableFuture$CoCompletion.base");
            const struct klass *klass = object_klass(vm, shared ? shared : next);
            uint64_t stage = object_get(vm, shared ? shared : next, "dep");
            if (stage && klass && !strstr(klass->name, "$Or") && !strstr(klass->name, "$AnyOf"))
                VECTOR_PUSH(&pending, stage);
            if (expires)
                map_put(&out->expiring, stage ? stage : next, out);
        }
    }
    VECTOR_FREE(&pending);
}

void executor_task_add_blockers(struct vm *vm, uint64_t task, struct task_blockers *out) {
    const struct klass *klass = object_klass(vm, task);
    if (object_get(vm, task, "java.util.concurrent.FutureTask.state"))
        return; /* It was cancelled, and its waiters are about to wake. */
    map_put(&out->task_by_blocker, task, (void *)task);
    if (klass && string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$"))
        add_waiters_of_future(vm, object_get(vm, task, "dep"), task, out);
    if (!klass_is_a(klass, "java.util.concurrent.ExecutorCompletionService$QueueingFuture"))
        return;
    uint64_t results = object_get(vm, task, "completionQueue");
    results = results ? results : object_get(vm, object_get(vm, task, "this$0"), "completionQueue");
    uint64_t blockers[] = {object_get(vm, task, "task"), object_get(vm, results, "notEmpty")};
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
    struct vm *vm;
    uint64_t task;
    struct map seen;
    struct task_blockers *out;
};

static void add_captured(struct capture_search *search, uint64_t object, int depth) {
    struct vm *vm = search->vm;
    struct klass *klass = object_klass(vm, object);
    if (!klass || klass->layout_helper < 0 || map_get(&search->seen, object))
        return;
    map_put(&search->seen, object, search);
    uint64_t blocker = klass_is_a(klass, "java.util.concurrent.FutureTask")
                           ? object
                           : object_get_as(vm, object, klass, "java.util.concurrent.CountDownLatch.sync");
    if (blocker)
        map_put(&search->out->task_by_blocker, blocker, (void *)search->task);
    add_waiters_of_future(vm, object, search->task, search->out);
    if (depth == DEEPEST_CAPTURE || (string_starts_with(klass->name, "java.") && !is_jdk_wrapper(klass)))
        return;
    for (; klass; klass = klass->super) {
        klass_read_fields(vm, klass);
        for (const struct java_field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
            offset_list offsets = {0};
            if (field->flat)
                flat_list_references(field->flat, field->offset, &offsets);
            else if (!(field->access & ACC_STATIC) && field->signature[0] == 'L')
                VECTOR_PUSH(&offsets, field->offset);
            VECTOR_EACH (offset, &offsets)
                add_captured(search, object_load(vm, object + *offset), depth + 1);
            VECTOR_FREE(&offsets);
        }
    }
}

void executor_tasks_add_captured(struct vm *vm, const uint64_t *tasks, size_t count, struct task_blockers *out) {
    struct capture_search search = {.vm = vm, .out = out};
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
