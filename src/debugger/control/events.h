/*
 * What the JVM reports, and the decision whether it is a stop. Events that come while the JVM is held wait undecided,
 * and are decided on in their order before it runs again.
 */
#pragma once

#include "debugger/session/state.h"

/* For session_take_events() alone: serves the oldest command from the JVM, of which there must be one. */
void events_take_incoming(struct debugger *debugger, uint64_t caller);
/* Forgets what the thread has reported from a frame that is gone. */
void events_drop_undecided(struct debugger *debugger, uint64_t thread);
/* Runs the stepping thread until its next event, which is the first to be decided on, or for a second at most. */
void events_run_alone(struct debugger *debugger);
