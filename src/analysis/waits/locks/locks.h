/* The sources of waits for what records its holders. */
#pragma once

#include "analysis/waits/source.h"

/* Monitors, exclusive locks, classes being initialized, joined threads and running FutureTasks. */
void locks_read(struct wait_reader *reader);
/* A ReentrantReadWriteLock that has readers. */
void read_write_locks_read(struct wait_reader *reader);

/* A thread that comes back from a condition takes its lock again, however long that takes. */
bool thread_is_relocking(const struct java_thread *thread);
/* Without objects: the locks whose owner is not known. */
void locks_outline(struct wait_reader *reader);
