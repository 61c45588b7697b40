/* The callbacks at places in the code, where several may tell of the same moment. See callbacks.h. */
#pragma once

#include "agent/jvm/jvm.h"

void location_callbacks_add(jvmtiEventCallbacks *callbacks);
