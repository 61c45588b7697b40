/* A thread that is back at the same sleep may be polling in vain, or working through a long job. Its loops tell. */
#pragma once

#include "model/observation.h"

/*
 * A hash of the counters and iterators of the loops that the thread is in. It differs between two looks if one of them
 * has advanced. A loop that has come to its wait by catching an exception counts its failures, and is left out.
 */
uint64_t thread_hash_counters(struct inspector *inspector, const struct java_thread *thread);
