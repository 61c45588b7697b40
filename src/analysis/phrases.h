/* The phrases that findings are made of. Each is put into the arena. */
#pragma once

#include "analysis/waits/waits.h"

enum {
    LONGEST_SHOWN_NAME = 160
};

/* Cut between two characters to at most `limit` bytes and an ellipsis. */
const char *phrase_shortened(struct arena *arena, const char *text, size_t limit);
/* Such as "1,200". */
const char *phrase_number(struct arena *arena, size_t count);
/* Such as "1,200 threads" or "1 thread". */
const char *phrase_count(struct arena *arena, size_t count, const char *noun);
/* Such as "Both carriers" or "All 3 carriers". */
const char *phrase_all(struct arena *arena, size_t count, const char *noun);
const char *phrase_size(struct arena *arena, uint64_t bytes);
/* Such as "2.5 s" or "14 min". */
const char *phrase_span(struct arena *arena, double seconds);
/* Such as "\"main\"", or "virtual thread #31" for one without a name. */
const char *phrase_thread(struct arena *arena, const struct java_thread *thread);
/* Such as "\"a\"", "\"a\" and \"b\"" or "\"a\" and 7 more". There is at least one. */
const char *phrase_threads(struct arena *arena, const thread_list *threads);
/* Of a thing that has one. It starts a sentence. */
const char *phrase_ended_owner(struct arena *arena, const struct thing *thing);
/* Such as "an ArrayBlockingQueue". */
const char *phrase_instance(struct arena *arena, const struct klass *klass);
/* Such as "Bank.deposit (Bank.java:20)", or "memcpy (libc.so.6)". */
const char *phrase_location(struct arena *arena, const struct location *location);
/* A class's name without its package. */
const char *phrase_simple_name(const struct klass *klass);
/* Such as "the monitor of a Bank$Ledger" or "a ReentrantLock". */
const char *phrase_thing(struct arena *arena, const struct thing *thing);
/* Such as "held by". */
const char *phrase_relation(const struct thing *thing);
/* Such as "held by \"main\" and 3 more". The thing has an owner. */
const char *phrase_holders(struct arena *arena, const struct thing *thing);
/* Such as "waiting for a ReentrantLock, held by \"main\"". */
const char *phrase_wait(struct arena *arena, const struct wait *wait);
/* Such as "sleeping". */
const char *phrase_work(struct arena *arena, const struct java_thread *thread);
/* Such as "sleeping, in Bank.audit (Bank.java:7)". */
const char *phrase_activity(struct arena *arena, const struct java_thread *thread);
