/* Reading the traces of OutOfMemoryErrors. No search of the heap is needed. */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/past_errors.h"

void past_errors_read(struct vm *vm, struct past_errors *out);
/* Whether a thread has ended with an uncaught exception. */
bool past_errors_has_uncaught(struct vm *vm);
