/* The options classlog, patch and early. They have a JVMTI environment of their own, and need no debugger. */
#pragma once

#include "base/error.h"

/* While the agent loads. */
struct error *early_classes_open(void);
