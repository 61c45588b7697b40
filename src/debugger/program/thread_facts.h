/* The names, numbers and states of threads, which need not be suspended. Any of them may have ended meanwhile. */
#pragma once

#include "debugger/session/state.h"
#include "debugger/threads.h"

/* One of the states of struct debugger_thread. */
const char *thread_status_name(enum jdwp_thread_status status);
/* NULL where Thread has no such field. */
struct reply *ask_thread_number(struct debugger *debugger, struct cache *cache, uint64_t id);
/* Takes NULL. Gives 0 if the number cannot be read. */
int64_t await_thread_number(struct debugger *debugger, struct reply *reply);
/* Sends the questions that thread_read() needs. */
void ask_thread(struct debugger *debugger, struct cache *cache, uint64_t id);
struct error *thread_read(struct debugger *debugger, struct cache *cache, uint64_t id, struct arena *arena,
                          struct debugger_thread *thread) MUST_USE;
/* Of many threads at once. Those that are gone are left out. */
struct error *threads_read(struct debugger *debugger, const uint64_t *ids, size_t count, struct arena *arena,
                           struct debugger_threads *threads) MUST_USE;
/* So that it is listed even if it is virtual. */
void thread_remember(struct debugger *debugger, uint64_t id);
