/* What a thread is about, as far as its stack and its locks tell. */
#pragma once

#include "analysis/waits/stack_groups.h"

/* In the order in which they interest someone who looks for trouble. */
enum occupation {
    OCCUPATION_BLOCKED, /* At a lock. */
    OCCUPATION_RUNNING, /* Or in a native call that is no read. */
    OCCUPATION_WAITING, /* In the midst of some work, or for input. */
    OCCUPATION_IDLE,
    OCCUPATIONS
};

enum occupation thread_occupation(const struct java_thread *thread);
bool thread_runs_pooled_task(const struct java_thread *thread);
/* Such as "idle". */
const char *occupation_name(enum occupation occupation);
/* By their occupation, and within one the largest first. Threads that listen for input come last in theirs. */
void stack_groups_rank(stack_group_list *groups);
