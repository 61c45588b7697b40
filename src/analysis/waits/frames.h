/* Telling the frames that explain a thread from the JDK's plumbing around them. */
#pragma once

#include "model/threads.h"

/* The youngest frame of that method among the first `depth` Java frames, or NULL. A NULL name means any. */
const struct stack_frame *stack_find(const struct stack *stack, size_t depth, const char *holder, const char *name);
/* The youngest Java frame, or NULL. */
const struct stack_frame *stack_top_java_frame(const struct stack *stack);
/* The youngest Java frame that is not the JDK's; failing that, the youngest that is not just waiting. May be NULL. */
const struct stack_frame *stack_own_frame(const struct stack *stack);
/* The same for equal source lines, whichever pause they were read in. */
uint64_t stack_hash_of_place(const struct stack *stack);
/* Of a thread that waits for no other: it is running Java code, or is about to get a monitor. */
bool thread_is_under_way(const struct java_thread *thread);
/* It waits for a connection or a datagram. The acceptors of an idle server take turns at a lock. */
bool thread_is_accepting(const struct java_thread *thread);
/* A virtual thread in Thread.yield. */
bool thread_is_yielding(const struct java_thread *thread);
bool location_is_in_jdk(const struct location *location);
/* In the class behind a lambda, which stack traces hide too. */
bool location_is_generated(const struct location *location);
/* It has a method called main, which a launcher may run in a thread of any name. */
bool stack_is_in_main(const struct stack *stack);
