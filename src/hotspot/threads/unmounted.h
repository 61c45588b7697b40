/*
 * Reading unmounted virtual threads while the JVM runs, ahead of the instant of the platform threads. Private to this
 * folder. Only a carrier can change such a thread, so while all carriers sleep one pass is exact. Otherwise a thread
 * counts once three passes agree on it and find it at rest. The others are left to the instant, and so are the owners
 * of awaited locks: every thread in a circle is then from that instant, and the circle was real.
 */
#pragma once

#include "hotspot/threads/builder.h"
#include "hotspot/threads/thread_copy.h"
#include "target/sleepers.h"

struct unmounted {
    struct vm *vm;
    struct sleepers *sleepers;
    struct builder builder;  /* The dump that follows takes over its stacks, */
    struct thread_dump dump; /* and these threads, which are in the order of their objects. */

    VECTOR(struct sleeper) carriers; /* As they were before the first pass. */
    bool may_change;                 /* A carrier has run, or some scheduler is not the JDK's. */
    bool relies_on_sleep;            /* Frames have been read anew on the ground that none has. */

    word_list restless;           /* To be read at the instant in any case. */
    word_list holders;            /* Of monitors. */
    word_list at_instant;         /* A set. */
    struct awaited_locks awaited; /* Those that had an owner. */
    struct map by_id;

    struct map kept_later; /* By unmounted_keep_one(). */
    int naps;
};

/* Free it in any case. It leaves a doubt if some threads can only be found by searching the heap. */
void unmounted_read(struct unmounted *unmounted, struct vm *vm, struct sleepers *sleepers);
void unmounted_free(struct unmounted *unmounted);
/* Is told of each platform thread of the instant, as it may be a new carrier. */
void unmounted_note_thread(struct unmounted *unmounted, const struct platform_thread *thread);
/* Since before the first pass. */
bool unmounted_may_have_changed(struct unmounted *unmounted);
/* At the instant: copies the threads that must be from then, and adds what unmounted threads wait for to `locks`. */
void unmounted_keep(struct unmounted *unmounted, struct kept_set *set, struct awaited_locks *locks);
/* After it: keeps one thread as it is now, for a reader of its frames. False if it does not come to rest for that. */
bool unmounted_keep_one(struct unmounted *unmounted, uint64_t object);
