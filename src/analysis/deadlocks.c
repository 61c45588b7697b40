#include "analysis/deadlocks.h"

const struct java_thread *deadlock_next(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    return lock && lock->kind != LOCK_CLASS_INITIALIZATION ? lock->owner : NULL;
}

static const struct java_thread *first_of_cycle(const struct java_thread *member) {
    const struct java_thread *first = member;
    for (const struct java_thread *next = deadlock_next(member); next != member; next = deadlock_next(next))
        first = MIN_OF(first, next);
    return first;
}

/* A thread waits for one lock at most, so a path that meets itself has found a cycle, and each thread is visited once.
 */
void deadlocks_find(const struct thread_dump *dump, deadlock_list *out) {
    const struct java_thread *threads = dump->threads.items;
    size_t *path_of = memory_allocate(dump->threads.count, sizeof *path_of);
    for (size_t start = 0; start < dump->threads.count; start++) {
        const struct java_thread *thread = &threads[start];
        for (; thread && !path_of[thread - threads]; thread = deadlock_next(thread))
            path_of[thread - threads] = start + 1;
        if (thread && path_of[thread - threads] == start + 1)
            VECTOR_PUSH(out, first_of_cycle(thread));
    }
    free(path_of);
}
