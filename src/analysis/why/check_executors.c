/* Pools whose every worker waits for a task that only another worker could run. */
#include "analysis/waits/executors.h"
#include "analysis/why/examination.h"
#include "base/cstring.h"

enum {
    LONGEST_PATH = 1000,
    MOST_SEARCHED_TASKS = 10000
};

/* Idle workers wait too, in getTask(). */
static bool is_in_task(const struct stack *stack) {
    for (size_t i = 1; i < stack->count; i++) {
        const struct method *method = stack->frames[i].location->method,
                            *callee = stack->frames[i - 1].location->method;
        if (method && string_equals(method->name, "runWorker") &&
            string_ends_with(method->holder->name, ".ThreadPoolExecutor"))
            return !callee || !string_equals(callee->name, "getTask");
    }
    return false;
}

static void list_pools(struct examination *examination) {
    struct objects *objects = examination->inspector->objects;
    struct map index_by_executor = {0};
    const struct stack *not_in_task = NULL;
    VECTOR_EACH (thread, &examination->diagnosis->seen.dump.threads) {
        if (thread->stack == not_in_task ||
            (!thread_awaited_lock(thread) && !wait_of(examination->graph, thread)->owner))
            continue;
        not_in_task = is_in_task(thread->stack) ? not_in_task : thread->stack;
        struct pool_worker worker =
            thread->stack == not_in_task ? (struct pool_worker){0} : executor_worker_of(objects, thread->object);
        uint64_t executor = worker.executor;
        if (!executor)
            continue;
        if (!map_get(&index_by_executor, executor)) {
            VECTOR_PUSH(&examination->pools, {.executor = executor, .klass = objects_class_of(objects, executor)});
            map_put(&index_by_executor, executor, (void *)examination->pools.count);
        }
        struct starved_pool *pool = &examination->pools.items[(size_t)map_get(&index_by_executor, executor) - 1];
        VECTOR_PUSH(&pool->workers, thread);
        pool->completed += worker.completed_tasks;
    }
    map_free(&index_by_executor);
}

/* A worker may wait for a lock or task of another, which is the one that waits for the queue. */
static const struct java_thread *end_of_path(const struct wait_graph *graph, const struct java_thread *thread) {
    for (int steps = 0; steps < LONGEST_PATH && wait_of(graph, thread)->owner; steps++)
        thread = wait_of(graph, thread)->owner;
    return thread;
}

static uint64_t blocker_of(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    return lock && lock->kind == LOCK_PARKING ? lock->object : 0;
}

/* Reading a long queue takes time under the pause, so it is left alone unless all wait, and for no known thread. */
static bool could_be_starved(struct examination *examination, const struct starved_pool *pool) {
    VECTOR_EACH (worker, &pool->workers) {
        const struct java_thread *end = end_of_path(examination->graph, *worker);
        if (!blocker_of(end) || wait_of(examination->graph, end)->kind != WAIT_NONE ||
            string_starts_with(thread_awaited_lock(end)->klass->name, "java.util.concurrent.locks.Reentrant"))
            return false;
    }
    return pool->workers.count == executor_worker_count(examination->inspector->objects, pool->executor);
}

/* For a guess, each needs a blocker of its own: one that all share is a gate, at which the queued would wait too. */
static bool all_wait_for_tasks(const struct wait_graph *graph, struct starved_pool *pool,
                               struct task_blockers *blockers) {
    struct map *task_by_blocker = &blockers->task_by_blocker;
    bool is_so = true;
    VECTOR_EACH (worker, &pool->workers) {
        const struct java_thread *end = end_of_path(graph, *worker);
        bool is_used_up = pool->is_guess && end == *worker;
        pool->task = (uint64_t)(is_used_up ? map_remove(task_by_blocker, blocker_of(end))
                                           : map_get(task_by_blocker, blocker_of(end)));
        pool->expires |= map_get(&blockers->expiring, blocker_of(end)) != NULL;
        is_so &= pool->task != 0;
    }
    return is_so;
}

static void note_unexplained(struct examination *examination, const struct starved_pool *pool) {
    VECTOR_EACH (worker, &pool->workers) {
        if (!thread_waits_untimed(*worker))
            return;
    }
    if (!examination->diagnosis->checks[FINDING_STARVED_EXECUTOR].note)
        check_note(examination->diagnosis, FINDING_STARVED_EXECUTOR, CHECK_PARTLY_DONE,
                   arena_printf(examination->arena,
                                "%s and every other worker of its pool wait, but for no task that is seen in its queue",
                                phrase_thread(examination->arena, pool->workers.items[0])));
}

static void read_queue(struct examination *examination, struct starved_pool *pool) {
    struct objects *objects = examination->inspector->objects;
    word_list tasks = {0};
    struct task_blockers blockers = {0};
    bool is_known = executor_queued_tasks(objects, pool->executor, &tasks);
    VECTOR_EACH (task, &tasks)
        executor_task_add_blockers(objects, *task, &blockers);
    bool is_starved = all_wait_for_tasks(examination->graph, pool, &blockers);
    task_blockers_free(&blockers);
    if (!is_starved) {
        pool->is_guess = true;
        executor_tasks_add_captured(objects, tasks.items, MIN_OF(tasks.count, MOST_SEARCHED_TASKS), &blockers);
        is_starved = all_wait_for_tasks(examination->graph, pool, &blockers);
        task_blockers_free(&blockers);
    }
    pool->task_klass = objects_class_of(objects, pool->task);
    pool->queued = is_starved && pool->task_klass ? tasks.count : 0;
    if (!pool->queued && (tasks.count || !is_known))
        note_unexplained(examination, pool);
    VECTOR_FREE(&tasks);
}

void executors_read(struct examination *examination) {
    list_pools(examination);
    VECTOR_EACH (pool, &examination->pools) {
        if (could_be_starved(examination, pool))
            read_queue(examination, pool);
    }
}

/* `outsider` may be NULL: a thread of no such pool, which waits for the queue and holds up the workers. */
static void word_pool(struct examination *examination, struct finding *finding, const struct starved_pool *pool,
                      const struct java_thread *outsider) {
    struct arena *arena = examination->arena;
    const char *first = phrase_thread(arena, pool->workers.items[0]);
    finding->title =
        pool->workers.count == 1
            ? arena_printf(arena, "The only worker of an executor, %s, %s for a task in its own queue", first,
                           pool->is_guess ? "seems to wait" : "waits")
            : arena_printf(arena, "%s of an executor %s for tasks in its own queue",
                           phrase_all(arena, pool->workers.count, "worker"), pool->is_guess ? "seem to wait" : "wait");
    finding->explanation = arena_printf(
        arena, "The queue holds %s, and no worker is free to run any. %s", phrase_count(arena, pool->queued, "task"),
        pool->is_guess ? "Each worker waits for a latch or future that a queued task holds, and presumably completes."
        : finding->certainty == CERTAIN ? "This lasts until a task is cancelled or the pool gets another thread."
                                        : "Some of the waits have a time limit, so this may end.");
    VECTOR_PUSH(&finding->exhibits,
                {.role = "the executor", .description = pool->klass->name, .address = pool->executor});
    VECTOR_PUSH(&finding->exhibits,
                {.role = "queued, and waited for", .description = pool->task_klass->name, .address = pool->task});
    const char *advice = "Give the inner tasks a pool of their own, or chain them instead of waiting.";
    if (outsider)
        advice = arena_printf(arena, "Do not let %s wait for the executor while it holds what the workers need.",
                              phrase_thread(arena, outsider));
    finding_advise(examination->diagnosis, finding, arena_printf(arena, "%s A larger pool only puts this off.", advice),
                   NULL);
    finding_advise(examination->diagnosis, finding, "See whose executor it is:",
                   arena_printf(arena, "path %%s 0x%llx", (unsigned long long)pool->executor));
}

static void report_pool(struct examination *examination, const struct starved_pool *pool) {
    struct finding seen = {.kind = FINDING_STARVED_EXECUTOR, .is_guess = pool->is_guess, .identity = pool->completed};
    struct map workers = {0};
    thread_list behind = {0}, outsiders = {0}, others = {0};
    VECTOR_EACH (worker, &pool->workers) {
        const struct java_thread *end = end_of_path(examination->graph, *worker);
        struct wait *wait = wait_of(examination->graph, end);
        if (wait->kind != WAIT_WORKER) {
            VECTOR_PUSH(&behind, end);
            wait_graph_add_behind(examination->graph, end, &behind);
        }
        wait->kind = WAIT_WORKER;
        wait->thing = wait_graph_thing(examination->graph, WAIT_WORKER, pool->executor, NULL);
        wait->thing->object = pool->executor;
        wait->thing->klass = pool->klass;
        examination_explain(examination, end);
        map_put(&workers, (uintptr_t)*worker, wait);
        if (pool->is_guess || pool->expires || !thread_waits_untimed(*worker) || !thread_waits_untimed(end))
            seen.certainty = SEEN_ONCE;
        seen.key = MAX_OF(seen.key, stack_hash_of_place(end->stack));
        seen.identity += hash_word((*worker)->id);
    }
    VECTOR_EACH (thread, &behind) {
        if (!map_get(&workers, (uintptr_t)*thread))
            VECTOR_PUSH(wait_of(examination->graph, *thread)->owner ? &others : &outsiders, *thread);
    }
    seen.threads = pool->workers.count + outsiders.count + others.count;
    struct finding *finding = finding_begin(examination, seen);
    if (finding) {
        word_pool(examination, finding, pool, outsiders.count ? outsiders.items[0] : NULL);
        finding_add_groups(examination, finding, &pool->workers, NULL);
        finding_add_groups(examination, finding, &outsiders, "waiting for a task in that executor's queue");
        finding_add_groups(examination, finding, &others, NULL);
    }
    map_free(&workers);
    VECTOR_FREE(&behind);
    VECTOR_FREE(&outsiders);
    VECTOR_FREE(&others);
}

void check_executors(struct examination *examination) {
    VECTOR_EACH (pool, &examination->pools) {
        if (pool->queued)
            report_pool(examination, pool);
    }
}
