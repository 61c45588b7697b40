/*
 * The options classlog, patch and early. They have a JVMTI environment of their own, and need no debugger. The hook
 * runs on any thread that loads a class, and takes neither the gate nor a lock.
 */
#pragma once

#include "base/error.h"

/* While the agent loads. */
struct error *early_classes_open(void);
