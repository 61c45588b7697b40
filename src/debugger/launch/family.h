/*
 * The JVMs that a wrapper starts, such as a script or a build tool. Nothing tells which of them will run the user's
 * code, so each gets a session and all the breakpoints. The front end owns one session, the current one, and the family
 * swaps it for that of the JVM that has last started, stopped or logged.
 */
#pragma once

#include "debugger/debugger.h"
#include "debugger/launch/private_socket.h"

#include <sys/types.h>

struct family;

/* Takes the socket, at which further JVMs call. `first` is the connection of the one that has called already. Close the
 * family on failure too. */
struct error *family_open(pid_t wrapper, struct private_socket place, int first, struct family **opened);
/* Ends the sessions that it owns. With `kills`, their JVMs end first, and the current one too. Takes NULL. */
void family_close(struct family *family, bool kills);

/* Also readable once the wrapper has ended. */
int family_descriptor(const struct family *family);
/* As launched_next_event(), but no JVM's end is told of. */
bool family_next_event(struct family *family, struct debugger **current, struct arena *arena,
                       struct debugger_event *event);
/*
 * A JVM that still runs and that no other JVM has started, or 0. A script may leave such a one in the background. A
 * build tool's daemon is none.
 */
pid_t family_direct_jvm(const struct family *family);
/* Whether there are breakpoints on code or fields, and no JVM has ever planted one. It is true only once. */
bool family_take_miss(struct family *family);
/* Once the wrapper has ended, the descriptor tells of that no more. With `ticks`, it becomes readable again soon. */
void family_outlast_wrapper(struct family *family, bool ticks);
/* Sends SIGTERM to the JVMs that have left that process group. Returns whether there was one. */
bool family_terminate_strays(const struct family *family, pid_t group);
