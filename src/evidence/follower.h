/*
 * Following the threads of a process that keep running, and its collector, for a moment. It is the sampler, aimed at a
 * few threads at a time, so that each gets enough samples on a busy machine too. Other readings may come between calls.
 */
#pragma once

#include "evidence/evidence.h"
#include "model/activity.h"
#include "model/observation.h"

struct follower;

/* What an analysis wants of each thread. */
struct runner_questions {
    bool (*is_settled)(const struct runner *runner); /* Then it is left alone. */
    /* Completes its last moment, with memory from the arena. */
    void (*inspect)(struct runner *runner, struct inspector *inspector, const struct java_thread *thread,
                    struct arena *arena);
};

/* Time counts from here. On failure `*out` is NULL. */
struct error *follower_open(struct evidence *evidence, struct runner_questions questions, struct follower **out);
/* Chooses the threads, among those of a later reading. Call it once, before the first step. */
void follower_aim(struct follower *follower, const struct thread_dump *dump);
/* Takes a tick if one is due, and never sleeps. False once the JVM has exited, or a tick has failed. */
bool follower_step(struct follower *follower);
/* As far as it has been seen. */
const struct activity *follower_activity(const struct follower *follower);
/* The caller frees `*out`, which is there after a failed tick too. The error is that tick's. */
struct error *follower_close(struct follower *follower, struct activity **out) MUST_USE;
