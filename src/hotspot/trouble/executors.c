#include "hotspot/trouble/executors.h"

#include "base/cstring.h"
#include "base/loop_guard.h"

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

uint64_t executor_of_thread(struct vm *vm, uint64_t thread) {
    /* A platform thread has its task in a holder from JDK 19 on. A virtual one has it behind its continuation. */
    uint64_t continuation = object_get(vm, thread, "java.lang.VirtualThread.cont");
    uint64_t starts[] = {thread, object_get(vm, thread, "java.lang.Thread.holder"), continuation};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        uint64_t worker = find_worker(vm, starts[i], thread, 0);
        if (worker)
            return object_get(vm, worker, "this$0");
    }
    return 0;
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
static void add_waiters_of_future(struct vm *vm, uint64_t first, uint64_t task, struct map *task_by_blocker) {
    word_list pending = {0};
    VECTOR_PUSH(&pending, first);
    while (pending.count) {
        uint64_t future = pending.items[--pending.count];
        for (uint64_t next = object_get(vm, future, "java.util.concurrent.CompletableFuture.stack");
             next && !map_get(task_by_blocker, next); next = object_get(vm, next, "next")) {
            map_put(task_by_blocker, next, (void *)task);
            /* A stage that takes either of two results may get the other. */
            uint64_t shared = object_get(vm, next, "java.util.concurrent.CompletableFuture$CoCompletion.base");
            const struct klass *klass = object_klass(vm, shared ? shared : next);
            if (klass && !strstr(klass->name, "$Or") && !strstr(klass->name, "$AnyOf"))
                VECTOR_PUSH(&pending, object_get(vm, shared ? shared : next, "dep"));
        }
    }
    VECTOR_FREE(&pending);
}

void executor_task_add_blockers(struct vm *vm, uint64_t task, struct map *task_by_blocker) {
    const struct klass *klass = object_klass(vm, task);
    if (object_get(vm, task, "java.util.concurrent.FutureTask.state"))
        return; /* It was cancelled, and its waiters are about to wake. */
    map_put(task_by_blocker, task, (void *)task);
    if (klass && string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$"))
        add_waiters_of_future(vm, object_get(vm, task, "dep"), task, task_by_blocker);
    if (!klass_is_a(klass, "java.util.concurrent.ExecutorCompletionService$QueueingFuture"))
        return;
    uint64_t results = object_get(vm, task, "completionQueue");
    results = results ? results : object_get(vm, object_get(vm, task, "this$0"), "completionQueue");
    uint64_t blockers[] = {object_get(vm, task, "task"), object_get(vm, results, "notEmpty")};
    for (size_t i = 0; i < COUNT_OF(blockers); i++) {
        if (blockers[i])
            map_put(task_by_blocker, blockers[i], (void *)task);
    }
}

static bool is_jdk_wrapper(const struct klass *klass) {
    return klass_is_a(klass, "java.util.concurrent.FutureTask") ||
           string_starts_with(klass->name, "java.util.concurrent.Executors$") ||
           string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$Async");
}

static void add_captured(struct vm *vm, uint64_t object, int depth, uint64_t task, struct map *task_by_blocker) {
    struct klass *klass = object_klass(vm, object);
    if (!klass || klass->layout_helper < 0 || map_get(task_by_blocker, object))
        return;
    map_put(task_by_blocker, object, (void *)task);
    uint64_t latch = object_get_as(vm, object, klass, "java.util.concurrent.CountDownLatch.sync");
    if (latch)
        map_put(task_by_blocker, latch, (void *)task);
    add_waiters_of_future(vm, object, task, task_by_blocker);
    if (depth == DEEPEST_CAPTURE || (string_starts_with(klass->name, "java.") && !is_jdk_wrapper(klass)))
        return;
    for (; klass; klass = klass->super) {
        klass_read_fields(vm, klass);
        for (const struct java_field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
            if (!(field->access & ACC_STATIC) && field->signature[0] == 'L')
                add_captured(vm, object_load(vm, object + field->offset), depth + 1, task, task_by_blocker);
        }
    }
}

void executor_task_add_captured(struct vm *vm, uint64_t task, struct map *task_by_blocker) {
    add_captured(vm, task, 0, task, task_by_blocker);
}
