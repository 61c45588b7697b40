#include "analysis/waits/deadlocks.h"

const struct java_thread *deadlock_next(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    return lock && lock->kind != LOCK_CLASS_INITIALIZATION ? lock->owner : NULL;
}

static const struct java_thread *first_of_cycle(const struct java_thread *member, next_thread *next_of,
                                                const void *context) {
    const struct java_thread *first = member;
    for (const struct java_thread *next = next_of(context, member); next != member; next = next_of(context, next))
        first = MIN_OF(first, next);
    return first;
}

/* A thread waits for one lock at most, so a path that meets itself has found a cycle, and each thread is visited once.
 */
void cycles_find(const struct thread_dump *dump, next_thread *next_of, const void *context, thread_list *out) {
    const struct java_thread *threads = dump->threads.items;
    size_t *path_of = memory_allocate(dump->threads.count, sizeof *path_of);
    for (size_t start = 0; start < dump->threads.count; start++) {
        const struct java_thread *thread = &threads[start];
        for (; thread && !path_of[thread - threads]; thread = next_of(context, thread))
            path_of[thread - threads] = start + 1;
        if (thread && path_of[thread - threads] == start + 1)
            VECTOR_PUSH(out, first_of_cycle(thread, next_of, context));
    }
    free(path_of);
}

/* A thread that runs at the edge of a synchronized block may be leaving it. */
static const struct java_thread *next_by_lock(UNUSED const void *context, const struct java_thread *thread) {
    return thread->status == STATUS_RUNNABLE ? NULL : deadlock_next(thread);
}

/* A thread that was signalled has its condition first, and takes the lock again however long that takes. */
static bool waits_with_limit(const struct java_thread *thread) {
    return thread->status == STATUS_PARKED_TIMED && thread_awaited_lock(thread) == thread->locks;
}

void deadlocks_find(const struct thread_dump *dump, deadlock_list *out, deadlock_list *timed) {
    thread_list cycles = {0};
    cycles_find(dump, next_by_lock, NULL, &cycles);
    VECTOR_EACH (first, &cycles) {
        bool is_timed = waits_with_limit(*first);
        for (const struct java_thread *next = deadlock_next(*first); next != *first; next = deadlock_next(next))
            is_timed |= waits_with_limit(next);
        VECTOR_PUSH(is_timed ? timed : out, *first);
    }
    VECTOR_FREE(&cycles);
}
