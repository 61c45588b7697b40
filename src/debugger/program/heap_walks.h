/*
 * When the JDK's agent can safely be asked for the objects of a class. HotSpot's walk of the heap crashes on a virtual
 * thread that has no continuation yet. jloupe's agent walks around those itself.
 */
#pragma once

#include "debugger/session/state.h"

/* Needs the JVM held. The obstacle is NULL if a walk is safe. Otherwise it is a clause that says why not, with the
 * remedy, and lasts as long as the state. */
struct error *heap_walk_check(struct debugger *debugger, const char **obstacle) MUST_USE;
/* Holds the JVM and checks. Unless the JVM is at a stop, it first gives the obstacle a short time to pass. */
struct error *heap_walk_hold(struct debugger *debugger, const char **obstacle) MUST_USE;
