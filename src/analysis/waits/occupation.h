/* What a thread is about, as far as its stack and its locks tell. */
#pragma once

#include "analysis/waits/stack_groups.h"

enum occupation thread_occupation(const struct java_thread *thread);
bool thread_runs_pooled_task(const struct java_thread *thread);
/* Such as "idle". */
const char *occupation_name(enum occupation occupation);
/* By their occupation, and within one the largest first. Threads that listen for input come last in theirs. */
void stack_groups_rank(stack_group_list *groups);
