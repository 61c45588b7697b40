/*
 * Following the threads of a process that keep running, and its collector, for a moment. It is the sampler, aimed at a
 * few threads at a time, so that each gets enough samples on a busy machine too. Other readings may come between calls.
 */
#pragma once

#include "evidence/evidence.h"
#include "model/activity.h"

struct follower;

/* Time counts from here. A thread is left alone once `is_settled`. On failure `*out` is NULL. */
struct error *follower_open(struct evidence *evidence, bool (*is_settled)(const struct runner *runner),
                            struct follower **out);
/* Chooses the threads, among those of a later reading. Call it once, before the first step. */
void follower_aim(struct follower *follower, const struct thread_dump *dump);
/* Takes a tick if one is due, and never sleeps. False once the JVM has exited, or a tick has failed. */
bool follower_step(struct follower *follower);
/* As far as it has been seen. */
const struct activity *follower_activity(const struct follower *follower);
/* The caller frees `*out`, which is there after a failed tick too. The error is that tick's. */
struct error *follower_close(struct follower *follower, struct activity **out) MUST_USE;
