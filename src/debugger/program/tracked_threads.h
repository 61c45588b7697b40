/*
 * The virtual threads that the JDK keeps in its own sets, read field by field. Unlike a walk of the heap, this takes no
 * longer in a large heap, and cannot crash the JVM. The JVM must be held.
 */
#pragma once

#include "debugger/session/state.h"

/*
 * `threads` holds the platform threads, and gets the virtual ones appended. The search ends soon after it has found
 * more than `most`. `is_tracked` is false, and nothing is appended, if the JDK does not keep them all.
 */
struct error *threads_find_tracked(struct debugger *debugger, size_t most, word_list *threads,
                                   bool *is_tracked) MUST_USE;
