/* Whose methods fill the code cache. */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/memory_use.h"

/* Sets `code_holder` if the code cache is or has been nearly full. It is estimated from a few hundred places. */
void code_holder_read(struct vm *vm, struct memory_use *use);
