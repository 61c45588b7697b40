/* Thread dumps of one JVM that were written as text, the oldest first. */
#pragma once

#include "model/threads.h"

#include <time.h>

struct dated_dump {
    struct thread_dump dump;                /* Its memory is the series'. */
    VECTOR(struct java_thread) own_threads; /* The VM's, which run no Java code. */
    struct map accounting;                  /* See dated_dump_accounting(). */
    const char *file;
    size_t line;
    time_t time;         /* 0 if it has none. */
    double seconds;      /* Since the first of the series. Negative if that is not known. */
    bool is_one_instant; /* Otherwise each thread was read at a moment of its own. */
    pid_t process_id;    /* 0 if it is not known, as is the release. */
    int release;
    const char *product, *version, *vm_version; /* "unknown" if they are. */
    const char *execution_mode;                 /* May be NULL. */
    bool has_decimal_native_ids, has_two_spaces_before_sp;
};

struct dump_series {
    struct shared_arena *memory;
    VECTOR(struct dated_dump) dumps;
};

static inline uint64_t dated_dump_key(const struct java_thread *thread) {
    return hash_word(thread->address) + (uint64_t)thread->native_id;
}

/* Also for a thread of a copy of the dump. NULL if the dump has no such figures. */
static inline const struct thread_accounting *dated_dump_accounting(const struct dated_dump *dated,
                                                                    const struct java_thread *thread) {
    return thread->kind == THREAD_VIRTUAL ? NULL : map_get(&dated->accounting, dated_dump_key(thread));
}

/* Negative if it is not known. */
double dated_dump_cpu_seconds(const struct dated_dump *dated, const struct java_thread *thread);
/* The copy keeps the series' memory. */
void dated_dump_copy(const struct dated_dump *dated, struct thread_dump *out);
void dated_dump_free(struct dated_dump *dated);
void dump_series_free(struct dump_series *series);
