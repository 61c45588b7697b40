/*
 * Which threads the JDK's agent must not be asked about. From JDK 26 on it makes a record of any virtual thread whose
 * status or frames are asked for, and counts on the thread's end to remove that. If the thread has reported its end
 * already, the record stays, and the agent ends the JVM at a later resume. Nothing shows this from outside, so every
 * virtual thread that is running counts, unless it is at an event or the agent has a record of it.
 */
#pragma once

#include "debugger/session/state.h"

/* Takes them out of the list, and adds their number to `dropped`. Asks nothing of other agents. */
struct error *threads_drop_ending(struct debugger *debugger, word_list *ids, size_t *dropped) MUST_USE;
