/* A thread has state only while it differs from the rest. The table changes only with the gate locked; inside the gate
 * a thread may also change its own state. */
#pragma once

#include "agent/jvm/frame_reader.h"

#include <semaphore.h>
#include <stdint.h>

/* Why a suspended thread is let run for a moment. */
enum brief_run {
    BRIEF_RUN_NONE,
    BRIEF_RUN_LEAVING_SYSTEM_CODE,
    BRIEF_RUN_POPPING_FRAME,
};

struct stack_top {
    int count;
    jmethodID method;
    jlocation index;
};

/* Lies on the parked thread's stack. Others use it only with the gate locked, through the thread's state. */
struct parking {
    sem_t wake;
    JNIEnv *env;
    bool is_at_event;              /* So that it may invoke methods. */
    struct top_frame frame;        /* Readable if the event came from a breakpoint. */
    struct invocation *invocation; /* To run on waking. */
    jobject stop;                  /* To throw on leaving; a global reference. */
};

struct thread_state {
    jthread thread;
    bool is_virtual;

    /* suspension.c alone changes these. */
    int suspend_count;
    uint32_t stop_serial;    /* Tells this suspension's frame ids from older ones. */
    bool is_held;            /* Suspended by JVMTI. */
    struct parking *parking; /* Set while it waits in a callback of ours. */
    enum brief_run brief_run;
    int brief_run_frame_count;
    bool is_invoking;
    bool is_dying; /* It runs the VM's death, and is never held. */

    bool awaits_start;
    bool returns_early;
    struct stack_top returning;
    struct step *step;
    int request_count;
    int switches[EVENT_SLOTS];

    jint hash;
    struct thread_state *next_by_hash, *next, *previous;
};

struct thread_state *threads_find(JNIEnv *env, jthread thread);
/* For suspension_state(), which knows what a new state inherits. */
struct thread_state *threads_add(JNIEnv *env, jthread thread);
void threads_remove(JNIEnv *env, struct thread_state *state);
/* The rest follow by `next`. */
struct thread_state *threads_first(void);

/* Virtual threads are listed only if includevirtualthreads=y, from a weak set that the VM keeps. */
bool threads_open_virtual_list(void);
void threads_list_virtual(jthread thread);
/* Local references in an array that JVMTI allocated. Some may have ended. */
jint threads_listed_virtual(jthread **threads);
/* As above, but every object of the class, in whatever state: see continuations_is_missing(). It walks the heap, since
 * following their starts would cost every program that never asks. Needs jvm.virtual_thread_class, and no lock. */
enum jdwp_error threads_find_virtual_in_heap(jint *count, jthread **threads);
