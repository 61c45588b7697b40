/* Executors and their tasks, as sources of waits. */
#pragma once

#include "analysis/waits/source.h"
#include "base/words.h"

/*
 * Marks idle workers, and makes a thing of each executor that has work waiting and no worker free. A thread that waits
 * for the result of a task then waits for that executor, or for the thread that is running the task.
 */
void executors_read(struct wait_reader *reader);
/* A thread that awaits the end of an executor or of a structured scope waits for its threads. */
void endings_read(struct wait_reader *reader);
/* Says which monitors stand for an entry of a map or cache that their owner is computing. */
void cache_entries_read(struct wait_reader *reader);
/* Whether the thread is an executor's and has no task. It goes by the frames alone. */
bool thread_is_idle_worker(const struct java_thread *thread);
/* Appends queued tasks until `out` has `limit`, if the thing is an executor none of whose workers computes. */
void executor_list_queued(struct wait_reader *reader, const struct thing *thing, size_t limit, word_list *out);
/* The executor of that sort with a queued task that is to serve the socket of this descriptor, or NULL. */
const struct thing *executor_with_queued_socket(struct wait_reader *reader, int64_t descriptor);
/* Without objects, and after all other sources: executors whose workers are all held up. */
void executors_outline(struct wait_reader *reader);

static inline bool thing_is_outlined_executor(const struct thing *thing) {
    return thing->kind == WAIT_WORKER && !thing->object;
}
