/*
 * Stops, which are shown one at a time. While a thread steps, or has a stop of its own, those of other threads wait,
 * each with its thread suspended. A step that seems to need one of them is put off, and ends after they are shown.
 */
#pragma once

#include "debugger/session/state.h"

/* Shows it, or has it wait. Its thread must be suspended. */
void stops_add(struct debugger *debugger, struct stop stop);
/* For a stop of all threads that no event has caused. */
void stops_show_thread(struct debugger *debugger, uint64_t thread, enum debugger_stop_reason reason);
/* Forgets the thread's stop that waits, if it has one. */
void stops_drop_waiting(struct debugger *debugger, uint64_t thread);
/* Shows a stop that is due, or sees whether the step should be put off. Returns false if there was nothing to do. */
bool stops_serve_waiting(struct debugger *debugger);
/* When that is next needed, or 0. */
double stops_deadline(const struct debugger *debugger);
