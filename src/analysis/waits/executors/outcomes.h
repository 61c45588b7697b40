/* Which waiting threads the end of a task will wake. Private to this folder. */
#pragma once

#include "analysis/waits/executors/executor.h"

struct outcome {
    uint64_t task;
    struct executor *executor;        /* In whose queue it is, or NULL. */
    const struct java_thread *runner; /* Otherwise. */
    const char *description;          /* Of a running one's result; NULL for the usual words. */
    bool is_guess;                    /* The task only holds what is waited for. */
};

struct outcomes {
    struct wait_reader *reader;
    struct map wanted;      /* The blockers that threads wait on, to the number of those threads. */
    struct map by_blocker;  /* To an outcome, for those that are wanted. */
    struct map seen;        /* Futures and their stages. */
    struct map expiring;    /* Blockers that a future's own timeout will release, and such futures. */
    struct map seen_fields; /* Objects that tasks hold. */
};

/* What stands for the thread's wait, if that may be for the result of a task. Otherwise 0. */
uint64_t outcome_blocker_of(const struct java_thread *thread);
/* Adds the waiters of a task or future, of the tasks that it wraps, and of the stages that follow it. */
void outcomes_add(struct outcomes *outcomes, struct outcome outcome);
/* Adds the waiters of the latches and futures that a task holds. It may be going to complete them, or to wait too. */
void outcomes_add_captured(struct outcomes *outcomes, struct outcome outcome);
/* Adds the waiters of all that the thread is in the middle of computing. */
void outcomes_add_running(struct outcomes *outcomes, const struct java_thread *thread);
/* Whether that can add anything for a thread with this stack. */
bool stack_runs_task(const struct stack *stack);
void outcomes_free(struct outcomes *outcomes);
