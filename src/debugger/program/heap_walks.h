/*
 * When the JDK's agent can safely be asked for the objects of a class. HotSpot's walk of the heap crashes on a virtual
 * thread that has no continuation yet. jloupe's agent walks around those itself.
 */
#pragma once

#include "debugger/session/state.h"

/* Needs the JVM held, and all its platform threads. The obstacle is NULL if a walk is safe, and otherwise says why not
 * and what to do. */
struct error *heap_walk_check(struct debugger *debugger, const word_list *platform_threads,
                              const char **obstacle) MUST_USE;
