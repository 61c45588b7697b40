/* Libraries' pools of connections and other objects, as a source of waits. */
#pragma once

#include "analysis/waits/source.h"

/*
 * Makes a thing of each pool that threads wait for, and of each that is found with all its loans out and none of them
 * in a thread's hands. Its holders are the threads that have a loan or are making a new one.
 */
void pools_read(struct wait_reader *reader);
/* Without objects: the waiters of each library's pools. */
void pools_outline(struct wait_reader *reader);
