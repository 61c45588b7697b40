/* A thread that is back at the same sleep may be polling in vain, or working through a long job. Its loops tell. */
#pragma once

#include "model/observation.h"

/*
 * A hash of the counters and iterators of the loops that the thread is in. It differs between two looks if one of them
 * has advanced. A loop that has come to its wait by catching an exception counts its failures, and is left out.
 */
uint64_t thread_hash_counters(struct inspector *inspector, const struct java_thread *thread);
/* Whether the loop around the frame's call reads no clock, and calls nothing of the program's that might. Takes NULL.
 */
bool loop_lacks_deadline(struct inspector *inspector, const struct stack_frame *caller);
/* Whether the thread's sleep or yield is in such a loop, which only another thread can end unless it counts. */
bool thread_polls_endlessly(struct inspector *inspector, const struct java_thread *thread);
/* Whether its innermost loop has anything that could be a counter, for where two looks cannot be compared. */
bool thread_may_count(struct inspector *inspector, const struct java_thread *thread);
