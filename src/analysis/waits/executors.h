/* Thread pools of the ThreadPoolExecutor kind, copies such as Tomcat's too. */
#pragma once

#include "base/words.h"
#include "model/objects.h"

struct pool_worker {
    uint64_t executor; /* 0 for a thread that is no worker. */
    uint64_t completed_tasks;
};

struct pool_worker executor_worker_of(struct objects *objects, uint64_t thread);
size_t executor_worker_count(struct objects *objects, uint64_t executor);
/* Appends the tasks that wait for a worker, up to a million. False if the queue is of an unknown kind. */
bool executor_queued_tasks(struct objects *objects, uint64_t executor, word_list *out);

/* The objects on which threads park to wait for queued tasks. */
struct task_blockers {
    struct map task_by_blocker;
    struct map expiring; /* Those that a future's own timeout will release, and such futures. */
};

/* Adds those for a task, and for the stages that follow it. */
void executor_task_add_blockers(struct objects *objects, uint64_t task, struct task_blockers *out);
/* Adds the latches and futures that the tasks hold. They may be going to complete them, or to wait for them. */
void executor_tasks_add_captured(struct objects *objects, const uint64_t *tasks, size_t count,
                                 struct task_blockers *out);
void task_blockers_free(struct task_blockers *blockers);
