/* The phrases that findings are made of. Each is put into the arena. */
#pragma once

#include "analysis/waits/waits.h"

enum {
    LONGEST_SHOWN_NAME = 160
};

/* Cut between two characters to at most `limit` bytes and an ellipsis. */
const char *words_shortened(struct arena *arena, const char *text, size_t limit);
/* Such as "1,200 threads" or "1 thread". */
const char *words_count(struct arena *arena, size_t count, const char *noun);
/* Such as "Both carriers" or "All 3 carriers". */
const char *words_all(struct arena *arena, size_t count, const char *noun);
const char *words_size(struct arena *arena, uint64_t bytes);
/* Such as "\"main\"", or "virtual thread #31" for one without a name. */
const char *words_thread(struct arena *arena, const struct java_thread *thread);
/* Of a wait that has one. It starts a sentence. */
const char *words_ended_owner(struct arena *arena, const struct wait *wait);
/* Such as "Bank.deposit (Bank.java:20)", or "memcpy (libc.so.6)". */
const char *words_location(struct arena *arena, const struct location *location);
/* A class's name without its package. */
const char *words_simple_name(const struct klass *klass);
/* Such as "the monitor of a Bank$Ledger" or "a ReentrantLock". */
const char *words_awaited(struct arena *arena, const struct wait *wait);
/* Such as "waiting for a ReentrantLock, held by \"main\"". */
const char *words_wait(struct arena *arena, const struct wait *wait);
/* Such as "sleeping, in Bank.audit (Bank.java:7)". */
const char *words_activity(struct arena *arena, const struct java_thread *thread);
