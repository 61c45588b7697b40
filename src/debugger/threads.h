/*
 * Threads, their stacks and their locks. Any thread may have ended by the time that it is asked about, which is an
 * error or leaves it out of a list.
 */
#pragma once

#include "debugger/debugger.h"

struct debugger_thread {
    uint64_t id;
    int64_t number; /* Thread.threadId(), as thread dumps show it; 0 if it cannot be read. */
    const char *name;
    const char *state; /* running, sleeping, blocked, waiting, ended or new. */
    bool is_virtual;
    bool is_held; /* By debugger_hold_thread(). */
};

struct debugger_threads {
    struct debugger_thread *items;
    size_t count;
};

/* The platform threads, and the live virtual threads that have lately stopped or been described. */
struct error *debugger_list_threads(struct debugger *debugger, struct arena *arena, struct debugger_threads *threads);
struct error *debugger_describe_thread(struct debugger *debugger, uint64_t id, struct arena *arena,
                                       struct debugger_thread *thread);
/* By its number or its name, among all threads, virtual ones too. */
struct error *debugger_find_thread(struct debugger *debugger, const char *text, uint64_t *id);

struct debugger_frames {
    struct debugger_place *items;
    size_t count;
    size_t total;
};

/* At most `count` frames from depth `first` on. The thread must be stopped or held. */
struct error *debugger_frames(struct debugger *debugger, uint64_t thread, size_t first, size_t count,
                              struct arena *arena, struct debugger_frames *frames);

struct debugger_group {
    size_t thread_count;
    bool is_virtual;
    const char *state;
    struct debugger_place *frames;
    size_t frame_count;
    bool may_be_deeper;              /* The frames fill the depth that was asked for. */
    struct debugger_threads threads; /* Those asked for. */
};

struct debugger_groups_query {
    size_t depth;                      /* How many frames to compare, from the top. */
    size_t first_group, group_count;   /* The page of groups, which come largest first. */
    size_t first_thread, thread_count; /* The page of threads in each. */
};

struct debugger_groups {
    struct debugger_group *items;
    size_t count;
    size_t total_groups;
    size_t total_threads;
    size_t virtual_threads;
    const char *warning; /* Or NULL: what is missing. */
};

/* Every thread, virtual ones too, grouped by kind, state and stack. The JVM need not be stopped. */
struct error *debugger_group_threads(struct debugger *debugger, struct debugger_groups_query query, struct arena *arena,
                                     struct debugger_groups *groups);

/* A thread that is held stays suspended when the JVM runs. */
struct error *debugger_hold_thread(struct debugger *debugger, uint64_t thread, bool is_held);

struct debugger_lock {
    const char *object; /* Its class and id. */
    int depth;          /* Of the frame that took it, or -1. */
};

struct debugger_locks {
    struct debugger_thread thread;
    struct debugger_lock *held; /* Monitors. */
    size_t held_count;
    const char *awaited;           /* Or NULL: the monitor or java.util.concurrent lock that it waits for. */
    struct debugger_thread *owner; /* Of that, or NULL. */
};

/* For each of these threads, which must be stopped. */
struct error *debugger_locks(struct debugger *debugger, struct debugger_threads threads, struct arena *arena,
                             struct debugger_locks **locks);
