/*
 * The one gate that every callback passes. Many threads may be inside at once, or one may hold it locked.
 * Threads are suspended only while it is locked, and a suspended thread gets neither in nor the lock. So code inside
 * may call the JVM and take leaf locks, and never stops halfway. See docs/internals/agent-design.md.
 */
#pragma once

#include "agent/jvm/jvm.h"

#include <stdatomic.h>

/* Both block while the calling thread is suspended, and fail once the VM is dying. Neither nests. */
bool gate_enter(JNIEnv *env) MUST_USE;
bool gate_lock(JNIEnv *env) MUST_USE;
void gate_leave(void);
/* Local references made under the lock end with it. */
void gate_unlock(JNIEnv *env);

/* Whether the calling thread is inside, or holds the lock. */
bool gate_is_inside(void);
/* Whether the calling thread holds the lock. */
bool gate_is_locked(void);

/* Exempts the calling thread, which nothing may suspend from now on, from both kinds of refusal. */
void gate_exempt_thread(void);
bool gate_is_exempt(void);
/* gate_lock() for a thread that is exempt. */
void gate_lock_exempt(JNIEnv *env);

/* For the holder of the lock: lets callbacks in, though no other holder, until gate_exclude(). */
void gate_admit(void);
void gate_exclude(void);
/* For the holder of the lock: refuses all from now on. */
void gate_close_for_good(void);

/*
 * The rules that headers state. A broken one is told once, on standard error and in the log, and the code goes on: the
 * race that it opens is less harm than ending the JVM. "Inside" includes holding the lock.
 */
#define GATE_ASSERT_LOCKED() GATE_ASSERT(gate_is_locked(), "without the gate locked")
#define GATE_ASSERT_INSIDE() GATE_ASSERT(gate_is_inside(), "outside the gate")
#define GATE_ASSERT_OUTSIDE() GATE_ASSERT(!gate_is_inside(), "inside the gate")

#define GATE_ASSERT(holds, fault)                                                                                      \
    do {                                                                                                               \
        static atomic_bool is_told;                                                                                    \
        if (UNLIKELY(!(holds)) && !atomic_exchange(&is_told, true))                                                    \
            jvm_warn("jloupe: internal error: %s was called %s; please report this", __func__, fault);                 \
    } while (0)
