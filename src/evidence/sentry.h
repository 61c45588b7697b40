/*
 * Waiting for a process to stall, at about half a percent of a core however many threads it has. It stops no thread. It
 * reads the kernel's clocks of the threads that have run lately, and the stack of one that has then gone still.
 */
#pragma once

#include "evidence/evidence.h"
#include "model/symptoms.h"

struct sentry;

/* `place_of` is the same for threads that wait alike, and 0 for one that is idle. On failure `*out` is NULL. */
struct error *sentry_open(struct evidence *evidence, uint64_t (*place_of)(const struct java_thread *thread),
                          struct sentry **out);
/* Takes NULL. */
void sentry_close(struct sentry *sentry);
/* Never sleeps. `*out` is valid until the next call. */
struct error *sentry_look(struct sentry *sentry, const struct symptoms **out) MUST_USE;
/* How long to wait before the next look. */
double sentry_rest_seconds(const struct sentry *sentry);
bool sentry_has_ended(const struct sentry *sentry);
