#include "model/threads.h"

static const struct description {
    enum thread_status status;
    const char *name, *detail, *activity;
} descriptions[] = {
    {STATUS_PARKED, "WAITING", "parking", "waiting on condition"},
    {STATUS_RUNNABLE, "RUNNABLE", NULL, "runnable"},
    {STATUS_PARKED_TIMED, "TIMED_WAITING", "parking", "waiting on condition"},
    {STATUS_BLOCKED, "BLOCKED", "on object monitor", "waiting for monitor entry"},
    {STATUS_IN_WAIT, "WAITING", "on object monitor", "in Object.wait()"},
    {STATUS_IN_TIMED_WAIT, "TIMED_WAITING", "on object monitor", "in Object.wait()"},
    {STATUS_SLEEPING, "TIMED_WAITING", "sleeping", "waiting on condition"},
    {STATUS_CARRYING, "WAITING", NULL, "waiting on condition"},
    {STATUS_NEW, "NEW", NULL, "allocated"},
    {STATUS_TERMINATED, "TERMINATED", NULL, "zombie"},
    {STATUS_UNKNOWN, "UNKNOWN", NULL, "runnable"},
};

static const struct description *describe(const struct java_thread *thread) {
    const struct description *description = descriptions;
    while (description->status != thread->status && description->status != STATUS_UNKNOWN)
        description++;
    return description;
}

const char *thread_state_name(const struct java_thread *thread) {
    return describe(thread)->name;
}

const char *thread_state_detail(const struct java_thread *thread) {
    return describe(thread)->detail;
}

const char *thread_activity(const struct java_thread *thread) {
    static const char *const by_os_state[] = {"allocated",
                                              "initialized",
                                              "runnable",
                                              "waiting for monitor entry",
                                              "waiting on condition",
                                              "in Object.wait()",
                                              "at breakpoint",
                                              "sleeping",
                                              "zombie"};
    if (thread->address && thread->status != STATUS_CARRYING && thread->os_state < COUNT_OF(by_os_state))
        return by_os_state[thread->os_state];
    return describe(thread)->activity;
}

const struct lock *thread_awaited_lock(const struct java_thread *thread) {
    for (const struct lock *lock = thread->locks; lock && lock < thread->locks + thread->lock_count; lock++) {
        /* A thread that was signalled has its condition first, and then the lock that it really waits for. */
        if (lock->kind == LOCK_PARKING && lock + 1 < thread->locks + thread->lock_count && lock[1].kind == LOCK_PARKING)
            continue;
        if (lock->kind == LOCK_ENTERING || lock->kind == LOCK_REENTERING || lock->kind == LOCK_PARKING ||
            lock->kind == LOCK_CLASS_INITIALIZATION)
            return lock;
    }
    return NULL;
}

void thread_dump_free(struct thread_dump *dump) {
    VECTOR_FREE(&dump->threads);
    shared_arena_release(&dump->memory);
}
