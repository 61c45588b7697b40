/*
 * What a running thread counts outside its frames. A loop that adds to a field has the same registers and stack in each
 * round, at most of its instructions. It needs a reading.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/threads.h"

/*
 * A hash of the statics of the youngest methods that add to a field, and of the objects in the registers. It is 0 if
 * none does, so that what other threads write nearby cannot hide a loop that only reads.
 */
uint64_t counters_hash(struct vm *vm, const struct stack *stack, const struct registers *registers);
