/* Threads that are doing the same thing. */
#pragma once

#include "model/threads.h"

/* In the order in which they interest someone who looks for trouble. */
enum occupation {
    OCCUPATION_BLOCKED, /* At a lock. */
    OCCUPATION_RUNNING, /* Or in a native call that is no read. */
    OCCUPATION_WAITING, /* In the midst of some work, or for input. */
    OCCUPATION_IDLE,
    OCCUPATIONS
};

struct stack_group {
    thread_list threads;        /* In the order given. */
    enum occupation occupation; /* Set by stack_groups_rank(). */
};

typedef VECTOR(struct stack_group) stack_group_list;

enum grouping {
    GROUP_BY_LINES,   /* The same kind, state and source lines, with locks of the same classes in the same frames. */
    GROUP_BY_PLACE,   /* The same, but whatever the JDK does inside a call from other code. */
    GROUP_BY_METHODS, /* The same method names. */
};

/* Largest first. */
void stack_groups_build(const thread_list *threads, enum grouping grouping, stack_group_list *out);
void stack_groups_free(stack_group_list *groups);
/* Whether every thread of the group has the lock that is number `index` of its first thread. */
bool stack_group_shares_lock(const struct stack_group *group, size_t index);
/* Whether some threads have other frames of the JDK's than the first. */
bool stack_group_varies(const struct stack_group *group);
