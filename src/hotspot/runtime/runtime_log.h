/* What a bug report needs to know of a JVM. These need no pause, cannot fail, and do nothing while the log is off. */
#pragma once

#include "hotspot/runtime/vm.h"

/* The target, its libjvm, and what the tables have. Also after an opening that has failed. */
void runtime_log_tables(const struct vm *vm);
/* The collector, the format of objects, and the flags that are lacking. After the settings have been read. */
void runtime_log_settings(const struct vm *vm);
