/* Thread pools of the ThreadPoolExecutor kind, copies such as Tomcat's too. All under a pause. */
#pragma once

#include "hotspot/object.h"

/* The pool whose worker this java.lang.Thread is, or 0. */
uint64_t executor_of_thread(struct vm *vm, uint64_t thread);
size_t executor_worker_count(struct vm *vm, uint64_t executor);
/* Appends the tasks that wait for a worker, up to a million. False if the queue is of an unknown kind. */
bool executor_queued_tasks(struct vm *vm, uint64_t executor, word_list *out);
/* Maps to `task` each object on which a thread parks to wait for that task, or for a stage that follows it. */
void executor_task_add_blockers(struct vm *vm, uint64_t task, struct map *task_by_blocker);
/* The same for the latches and futures that the task holds. It may be going to complete them, or to wait for them. */
void executor_task_add_captured(struct vm *vm, uint64_t task, struct map *task_by_blocker);
