/* Cycles of threads that each wait for a lock that the next one holds. */
#pragma once

#include "hotspot/threads/thread_dump.h"

/* One member of each cycle: the first in the dump. Follow deadlock_next() round to the same thread. */
typedef VECTOR(const struct java_thread *) deadlock_list;

void deadlocks_find(const struct thread_dump *dump, deadlock_list *out);
/* The owner of the monitor or synchronizer that the thread waits for, or NULL. */
const struct java_thread *deadlock_next(const struct java_thread *thread);
