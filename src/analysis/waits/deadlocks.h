/* Cycles of threads that each wait for a lock that the next one holds. */
#pragma once

#include "model/threads.h"

/* One member of each cycle: the first in the dump. Follow deadlock_next() round to the same thread. */
typedef thread_list deadlock_list;

/* A cycle in which a wait has a time limit goes to `timed`. One with a thread that is still running is neither. */
void deadlocks_find(const struct thread_dump *dump, deadlock_list *out, deadlock_list *timed);
/* The owner of the monitor or synchronizer that the thread waits for, or NULL. */
const struct java_thread *deadlock_next(const struct java_thread *thread);

typedef const struct java_thread *next_thread(const void *context, const struct java_thread *thread);

/* The same for any other way in which a thread can wait for one other. */
void cycles_find(const struct thread_dump *dump, next_thread *next_of, const void *context, thread_list *out);
