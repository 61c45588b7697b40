/* An agent thread for the work that no callback may do: reporting unloaded classes and blocked conditions, and moving
 * requests between breakpoints and plain events. It sleeps while there is none. */
#pragma once

#include "agent/jvm/jvm.h"

bool housekeeper_start(JNIEnv *env);
void housekeeper_stop(void);

/* With the gate locked, by a thread that is exempt. It may unlock the gate meanwhile. */
void housekeeper_report_unloaded(JNIEnv *env);
