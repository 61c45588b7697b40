/* If memory runs out after all, jloupe goes and the JVM stays. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>

/* Makes this process the OOM killer's first choice. A child would inherit that, so withdraw while starting one. */
void oom_volunteer(void);
/* Returns whether it had volunteered. */
bool oom_withdraw(void);

/*
 * From now on a thread watches the room, and ends the process before the OOM killer comes. Volunteering is not enough
 * where that kills a whole cgroup (memory.oom.group), or where the JVM is as willing (Kubernetes' BestEffort).
 */
void oom_watch(void);

/* Prints the line, runs the handlers of at_quick_exit(), and ends with status 1. Allocates nothing. */
_Noreturn void oom_give_up(const char *format, ...) PRINTF_LIKE(1);
