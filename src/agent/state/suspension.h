/*
 * The owner of the state machine: every change of a thread's count, hold, parking, brief run, invocation or dying is
 * made here. A thread that stops at an event is parked in its callback, and any other is held by JVMTI. parking.h and
 * death.h are the sides of the threads that stop and die.
 *
 * All of this needs the gate locked, except that counts may be read inside it. A state belongs to the table in
 * threads.h, and may be gone after the next unlocking unless something in it is set.
 */
#pragma once

#include "agent/state/threads.h"

/* Finds the thread's state or makes it. */
struct thread_state *suspension_state(JNIEnv *env, jthread thread);
/* Drops a state that says nothing any more. */
void suspension_drop_if_unused(JNIEnv *env, struct thread_state *state);

bool suspension_is_any(void);
int suspension_count(JNIEnv *env, jthread thread);
/* 0 for a thread that is not suspended. */
uint32_t suspension_serial(JNIEnv *env, jthread thread);

void suspension_suspend(JNIEnv *env, jthread thread);
void suspension_resume(JNIEnv *env, jthread thread);
void suspension_suspend_all(JNIEnv *env);
void suspension_resume_all(JNIEnv *env);
/* Sets every count to 0. */
void suspension_release_all(JNIEnv *env);

/* Whether a thread that starts now needs suspension_thread_started(). */
bool suspension_concerns_start(JNIEnv *env, jthread thread);
void suspension_thread_started(JNIEnv *env, jthread thread);

/* Makes a parked thread suspended in JVMTI's eyes too, as some of its functions demand. */
void suspension_hold_if_parked(JNIEnv *env, jthread thread);
/* Holds any thread, suspended or not, until suspension_restore(). Call that before unlocking. */
void suspension_hold(struct thread_state *state);
void suspension_restore(struct thread_state *state);

/* Pops one frame, and lets the thread go on to the call that it will make again. */
enum jdwp_error suspension_pop_frame(JNIEnv *env, jthread thread);

/* Resumes a thread that is parked at an event, to make the call. Without an error, that thread owns the invocation. */
enum jdwp_error suspension_begin_invocation(JNIEnv *env, jthread thread, struct invocation *invocation);

/* The rest is for the thread itself, by way of parking.c and death.c. After parking it sleeps on `parking->wake`. */

/* It has found its count above 0. */
void suspension_park(JNIEnv *env, jthread thread, struct parking *parking);
/* Inside the gate, while the command that let it run keeps the lock. */
void suspension_park_after_brief_run(JNIEnv *env, struct thread_state *state, struct parking *parking);
/* Parks it, and raises its count or every thread's. */
void suspension_stop_at_event(JNIEnv *env, jthread thread, bool stops_all, struct parking *parking);
void suspension_end_invocation(JNIEnv *env, jthread thread);
/* It runs the VM's death, and is never held from now on. */
void suspension_mark_dying(JNIEnv *env, jthread thread);
