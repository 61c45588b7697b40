#include "model/dump_series.h"

/* A virtual thread uses its carrier's time, but may have had another a moment ago. */
double dated_dump_cpu_seconds(const struct dated_dump *dated, const struct java_thread *thread) {
    const struct thread_accounting *accounting = dated_dump_accounting(dated, thread);
    return accounting ? accounting->cpu_seconds : -1;
}

static struct java_thread *counterpart(const struct thread_dump *from, const struct thread_dump *to,
                                       const struct java_thread *thread) {
    return thread ? to->threads.items + (thread - from->threads.items) : NULL;
}

void dated_dump_copy(const struct dated_dump *dated, struct thread_dump *out) {
    const struct thread_dump *dump = &dated->dump;
    *out = *dump;
    out->memory = shared_arena_new(dump->memory);
    out->threads = (__typeof__(out->threads)){0};
    VECTOR_EACH (thread, &dump->threads)
        VECTOR_PUSH(&out->threads, *thread);
    VECTOR_EACH (thread, &out->threads) {
        thread->partner = counterpart(dump, out, thread->partner);
        if (thread->lock_count)
            thread->locks = arena_copy(&out->memory->arena, thread->locks, thread->lock_count * sizeof *thread->locks);
        for (uint32_t i = 0; i < thread->lock_count; i++)
            thread->locks[i].owner = counterpart(dump, out, thread->locks[i].owner);
    }
}

void dated_dump_free(struct dated_dump *dated) {
    thread_dump_free(&dated->dump);
    VECTOR_FREE(&dated->own_threads);
    map_free(&dated->accounting);
}

void dump_series_free(struct dump_series *series) {
    VECTOR_EACH (dated, &series->dumps)
        dated_dump_free(dated);
    VECTOR_FREE(&series->dumps);
    shared_arena_release(&series->memory);
}
