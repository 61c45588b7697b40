/* Lets the callee of a step run compiled. Breakpoints cost a safepoint each, so a step waits for FramePop at first, and
 * moves to breakpoints where it will come back only once the call has proved long. */
#pragma once

#include "agent/stepping/steps.h"

/* With the gate locked. Returns whether to call again soon. */
bool step_sites_maintain(JNIEnv *env);
/* With the gate locked, when a class's breakpoints are about to be lost. */
void step_sites_leave_class(struct class_info *class);

/* Inside the gate, for any thread that hits one of the step's sites. */
void step_sites_on_hit(struct step *step, struct event *event);
