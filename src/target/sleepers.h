/*
 * Proof that a thread of a process has not run, without stopping it. The kernel counts the turns that each thread has
 * had on a CPU. One that was off its CPU after that count was read, and has the same count later, has run no
 * instruction in between. A check takes about a microsecond. A zeroed struct is closed.
 */
#pragma once

#include "base/map.h"
#include "target/target.h"

struct sleeper {
    pid_t id;
    pid_t inner_id; /* In the process's own pid namespace. */
    int counts;     /* Its schedstat file, or -1 once descriptors are short. */

    /* As sleeper_look() has found it. */
    bool is_asleep, has_ended;
    bool would_notice_stop; /* After a stop its call would fail with EINTR, or end late. */
    uint64_t turns;
    double cpu_seconds;
    uint64_t sp, pc; /* Only if it is asleep. */
};

typedef VECTOR(struct sleeper *) sleeper_list;

struct sleepers {
    struct target *target;
    int folder;
    struct arena arena;
    sleeper_list all;
    struct map by_id, by_inner_id;
};

/* Knows no thread yet. False if the kernel or our rights allow no such proof. Close them on failure too. */
bool sleepers_open(struct sleepers *sleepers, struct target *target);
void sleepers_close(struct sleepers *sleepers);
/* Adds the process's threads that are not known yet, without a look at them. */
void sleepers_list(struct sleepers *sleepers);
/* By the id that the process itself knows it by. It is added if it is new. NULL if there is none. */
struct sleeper *sleepers_find(struct sleepers *sleepers, pid_t inner_id);
/* Returns whether it is asleep. */
bool sleeper_look(struct sleepers *sleepers, struct sleeper *sleeper);
/* The same for many, which are all different. */
void sleepers_look(struct sleepers *sleepers, const sleeper_list *due);
/* Whether it was asleep at the last look, and has not run since. */
bool sleeper_has_slept(const struct sleepers *sleepers, const struct sleeper *sleeper);
/* What is known of its registers. */
struct os_thread sleeper_describe(const struct sleepers *sleepers, const struct sleeper *sleeper);
/* For a thread that was described with these turns. It needs no open sleepers, and is true if the thread has ended. */
bool thread_has_run_since(pid_t id, uint64_t turns);
