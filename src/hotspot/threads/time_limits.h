/* How long a thread means to wait. Under the pause in which it was read. */
#pragma once

#include "hotspot/frames/frame_locals.h"

/*
 * The seconds for which a thread in a timed wait or a sleep has asked, or failing that has left. 0 if neither is known.
 * `target_id` is that of the thread or its carrier, or 0.
 */
double time_limit_read(struct vm *vm, struct locals_reader *locals, const struct java_thread *thread, pid_t target_id);
