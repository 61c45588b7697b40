#include "analysis/waits/executors/outcomes.h"

#include "analysis/waits/frames.h"
#include "base/cstring.h"
#include "base/loop_guard.h"
#include "model/field_types.h"

enum {
    DEEPEST_WRAPPING = 4,
    DEEPEST_CAPTURE = 4,
    WAIT_DEPTH = 12
};

/* From JDK 17 on, a thread that waits for a ForkJoinTask has no blocker. The task lists the thread itself. */
uint64_t outcome_blocker_of(const struct java_thread *thread) {
    static const struct method_pattern joining[] = {{"java.util.concurrent.ForkJoinTask", "awaitDone"}, {0}};
    const struct lock *blocker = thread_blocker(thread);
    if (blocker)
        return blocker->object;
    bool is_parked = thread->status == STATUS_PARKED || thread->status == STATUS_PARKED_TIMED;
    return is_parked && stack_match(thread->stack, WAIT_DEPTH, joining) != SIZE_MAX ? thread->object : 0;
}

/* The first to come counts. */
static void add_blocker(struct outcomes *outcomes, uint64_t blocker, const struct outcome *outcome) {
    if (map_get(&outcomes->wanted, blocker) && !map_get(&outcomes->by_blocker, blocker))
        map_put(&outcomes->by_blocker, blocker, arena_copy(outcomes->reader->arena, outcome, sizeof *outcome));
}

/* A CompletableFuture has a stack of what its completion sets off: waiting threads, and further stages. */
static uint64_t first_dependent(struct objects *objects, uint64_t future) {
    return objects_get(objects, future, "java.util.concurrent.CompletableFuture.result")
               ? 0
               : objects_get(objects, future, "java.util.concurrent.CompletableFuture.stack");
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

static void add_stages(struct outcomes *outcomes, uint64_t first, const struct outcome *outcome) {
    struct objects *objects = outcomes->reader->objects;
    word_list pending = {0};
    VECTOR_PUSH(&pending, first);
    while (pending.count) {
        uint64_t future = pending.items[--pending.count];
        uint64_t next = first_dependent(objects, future);
        if (!next || map_get(&outcomes->seen, next))
            continue;
        bool expires = map_get(&outcomes->expiring, future) || has_timeout(objects, future);
        for (; next && !map_get(&outcomes->seen, next); next = objects_get(objects, next, "next")) {
            map_put(&outcomes->seen, next, outcomes);
            add_blocker(outcomes, next, outcome);
            /* A stage that takes either of two results may get the other. */
            uint64_t shared = objects_get(objects, next, "java.util.concurrent.CompletableFuture$CoCompletion.base");
            const struct klass *klass = objects_class_of(objects, shared ? shared : next);
            uint64_t stage = objects_get(objects, shared ? shared : next, "dep");
            if (stage && klass && !strstr(klass->name, "$Or") && !strstr(klass->name, "$AnyOf"))
                VECTOR_PUSH(&pending, stage);
            if (expires)
                map_put(&outcomes->expiring, stage ? stage : next, outcomes);
        }
    }
    VECTOR_FREE(&pending);
}

/* The parts of a parallel stream complete their parents in turn. */
static void add_fork_join_task(struct outcomes *outcomes, uint64_t task, const struct outcome *outcome) {
    struct objects *objects = outcomes->reader->objects;
    for (struct loop_guard tasks = {0}; loop_guard_admits(&tasks, task);
         task = objects_get(objects, task, "java.util.concurrent.CountedCompleter.completer")) {
        if ((int64_t)objects_get(objects, task, "java.util.concurrent.ForkJoinTask.status") < 0)
            return;
        add_blocker(outcomes, task, outcome);
        uint64_t waiter = objects_get(objects, task, "java.util.concurrent.ForkJoinTask.aux");
        for (struct loop_guard guard = {0}; loop_guard_admits(&guard, waiter);
             waiter = objects_get(objects, waiter, "next"))
            add_blocker(outcomes, objects_get(objects, waiter, "thread"), outcome);
    }
}

static void add_completion_service(struct outcomes *outcomes, uint64_t task, const struct outcome *outcome) {
    struct objects *objects = outcomes->reader->objects;
    uint64_t results = objects_get(objects, task, "completionQueue")
                           ?: objects_get(objects, objects_get(objects, task, "this$0"), "completionQueue");
    add_blocker(outcomes, objects_get(objects, task, "task"), outcome);
    add_blocker(outcomes, objects_get(objects, results, "notEmpty"), outcome);
}

/* The future of a periodic task does not end when a run does, and the waiters of a cancelled one are about to wake. */
static bool wakes_nobody(struct objects *objects, uint64_t task, struct klass *klass) {
    return objects_get_as(objects, task, klass, "java.util.concurrent.FutureTask.state") ||
           objects_get_as(objects, task, klass, "period") || objects_get_as(objects, task, klass, "periodNanos");
}

static void add_task(struct outcomes *outcomes, uint64_t task, int depth, const struct outcome *outcome) {
    struct objects *objects = outcomes->reader->objects;
    struct klass *klass = objects_class_of(objects, task);
    if (!klass || klass->is_array || klass_is_a(klass, "java.lang.Thread") || wakes_nobody(objects, task, klass))
        return;
    add_blocker(outcomes, task, outcome);
    add_stages(outcomes, task, outcome);
    if (string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$")) {
        add_stages(outcomes, objects_get_as(objects, task, klass, "dep"), outcome);
        return;
    }
    if (klass_is_a(klass, "java.util.concurrent.ForkJoinTask"))
        add_fork_join_task(outcomes, task, outcome);
    if (klass_is_a(klass, "java.util.concurrent.ExecutorCompletionService$QueueingFuture"))
        add_completion_service(outcomes, task, outcome);
    for (; klass && depth < DEEPEST_WRAPPING; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (!(field->access & ACC_STATIC) && field_holds_task(field))
                add_task(outcomes, objects_read_field(objects, task, field), depth + 1, outcome);
        }
    }
}

void outcomes_add(struct outcomes *outcomes, struct outcome outcome) {
    add_task(outcomes, outcome.task, 0, &outcome);
}

static bool is_jdk_wrapper(const struct klass *klass) {
    return klass_is_a(klass, "java.util.concurrent.FutureTask") ||
           string_starts_with(klass->name, "java.util.concurrent.Executors$") ||
           string_starts_with(klass->name, "java.util.concurrent.ForkJoinTask$") ||
           string_starts_with(klass->name, "java.util.concurrent.CompletableFuture$Async");
}

static void add_captured(struct outcomes *outcomes, uint64_t object, int depth, const struct outcome *outcome) {
    struct objects *objects = outcomes->reader->objects;
    struct klass *klass = objects_class_of(objects, object);
    /* Every channel of Netty leads to its server's, whose end a main thread awaits. */
    if (!klass || klass->is_array || map_get(&outcomes->seen_fields, object) ||
        string_ends_with(klass->name, "$CloseFuture"))
        return;
    map_put(&outcomes->seen_fields, object, outcomes);
    bool is_future = klass_is_a(klass, "java.util.concurrent.FutureTask") ||
                     klass_find_ancestor(klass, ".util.concurrent.AbstractFuture"); /* Guava's and Netty's. */
    add_blocker(outcomes,
                is_future ? object : objects_get_as(objects, object, klass, "java.util.concurrent.CountDownLatch.sync"),
                outcome);
    add_stages(outcomes, object, outcome);
    if (depth == DEEPEST_CAPTURE || (string_starts_with(klass->name, "java.") && !is_jdk_wrapper(klass)))
        return;
    for (; klass; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            offset_list offsets = {0};
            if (field->flat && !(field->access & ACC_STATIC))
                flat_list_references(field->flat, field->offset, &offsets);
            else if (!(field->access & ACC_STATIC) && field->signature[0] == 'L')
                VECTOR_PUSH(&offsets, field->offset);
            VECTOR_EACH (offset, &offsets)
                add_captured(outcomes, objects_reference_at(objects, object, *offset), depth + 1, outcome);
            VECTOR_FREE(&offsets);
        }
    }
}

void outcomes_add_captured(struct outcomes *outcomes, struct outcome outcome) {
    outcome.is_guess = true;
    add_captured(outcomes, outcome.task, 0, &outcome);
}

void outcomes_free(struct outcomes *outcomes) {
    map_free(&outcomes->wanted);
    map_free(&outcomes->by_blocker);
    map_free(&outcomes->seen);
    map_free(&outcomes->expiring);
    map_free(&outcomes->seen_fields);
}
