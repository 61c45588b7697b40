/*
 * Picking the frame that an expression is evaluated in. These read only the dump, so they need no pause. The thread is
 * the dump's, and an error says what else can be picked.
 */
#pragma once

#include "hotspot/threads/thread_dump.h"

/* `name` is "#ID", a thread's whole name, or a part that only one name has. */
struct error *choose_thread(const struct thread_dump *dump, const char *name, const struct java_thread **out);
/*
 * `name` is a number from 0 at the top, or a method as "run" or "Worker.run", which picks its topmost frame.
 * NULL picks the topmost frame outside the JDK.
 */
struct error *choose_frame(const struct java_thread *thread, const char *name, size_t *out);
