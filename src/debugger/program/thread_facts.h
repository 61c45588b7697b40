/* What listing threads, grouping them and finding their locks share. */
#pragma once

#include "debugger/session/session.h"
#include "debugger/threads.h"

/* Sends the questions that thread_read() needs. */
void ask_thread(struct debugger *debugger, struct cache *cache, uint64_t id);
struct error *thread_read(struct debugger *debugger, struct cache *cache, uint64_t id, struct arena *arena,
                          struct debugger_thread *thread) MUST_USE;
/* Of many threads at once. Those that are gone are left out. */
struct error *threads_read(struct debugger *debugger, const uint64_t *ids, size_t count, struct arena *arena,
                           struct debugger_threads *threads) MUST_USE;
const char *thread_status_word(enum jdwp_thread_status status);

/* Appends the ids that a reply lists: a count, and then each with a tag or without. */
struct error *await_ids(struct debugger *debugger, struct reply *reply, bool has_tags, word_list *ids) MUST_USE;
struct error *threads_of_platform(struct debugger *debugger, word_list *ids) MUST_USE;
/* Sorted. The warning is set if some are missing. */
struct error *threads_of_all_kinds(struct debugger *debugger, word_list *ids, const char **warning) MUST_USE;

/* So that it is listed even if it is virtual. */
void thread_remember(struct debugger *debugger, uint64_t id);
/* After a pause: the one that last stopped, else the main thread, else any. */
struct error *thread_to_show(struct debugger *debugger, uint64_t *id) MUST_USE;
