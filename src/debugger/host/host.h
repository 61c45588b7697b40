/*
 * The expression language's view of a JVM over JDWP. The session has one host, which points at one frame at a time.
 * Point it anew before each use, since serving an event may move it.
 */
#pragma once

#include "debugger/session/state.h"

/* Points it at no frame, for reading only. */
void host_leave_frame(struct debugger *debugger);
/*
 * Points the host at a frame. A thread that has no frames, or none that can be read, counts as no frame. `arguments`,
 * which may be NULL, gets how many of the locals are that.
 */
struct error *host_enter(struct debugger *debugger, struct debugger_frame key, bool may_change,
                         size_t *arguments) MUST_USE;
