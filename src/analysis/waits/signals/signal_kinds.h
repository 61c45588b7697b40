/* The ways to wait for something that records no owner. Private to this folder. */
#pragma once

#include "analysis/waits/signals/touches.h"

enum signal_role {
    SIGNAL_ROOM,    /* In a full queue. */
    SIGNAL_PERMIT,  /* Or anything else that its takers are to give back. */
    SIGNAL_MEETING, /* Of parties at a barrier. */
    SIGNAL_LATCH,
    SIGNAL_RESULT,
    SIGNAL_ITEM,  /* From an empty queue. This and the next are mostly how idle threads wait. */
    SIGNAL_NOTICE /* Of a change: Object.wait(), a condition, a park. */
};

struct signal_kind {
    const char *holders; /* The starts of the names of the classes, as for name_starts_with_any(). */
    const char *methods; /* Likewise of their methods that wait. NULL for any. */
    enum signal_role role;
    struct verbs verbs;
    const char *lead;     /* Before the object's name: "room in ". */
    const char *relation; /* To the threads that can end the wait. */
    const char *deed;     /* What they would do: "take from it". */
};

struct signal {
    const struct signal_kind *kind; /* NULL if the thread is in no such wait. */
    size_t entry;                   /* The frame by which the thread came into the class that waits. */
};

/* It depends on the stack alone. */
struct signal signal_of(const struct java_thread *thread);
/* The frame that called the entry, or NULL. */
const struct stack_frame *signal_caller(const struct java_thread *thread, struct signal signal);
/* The object that the program knows, such as the queue whose condition the thread is parked on. */
uint64_t signal_find_object(struct wait_reader *reader, const struct java_thread *thread, struct signal signal);
/* Whether the waiter has most likely been given what it waits for, and has yet to wake. */
bool signal_is_given(struct objects *objects, const struct lock *blocker);
/* Sets the thing's details and its mark of progress. */
void signal_read_state(struct wait_reader *reader, struct thing *thing, const struct signal_kind *kind,
                       const struct java_thread *waiter);
