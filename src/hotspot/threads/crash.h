/*
 * Whether a JVM has crashed, and where. Its texts and places live as long as the snapshot, and it says itself what
 * could not be read.
 */
#pragma once

#include "hotspot/threads/thread_dump.h"
#include "model/observation.h"

/* Where the JVM keeps its fatal error; 0 without .symtab. Needs no pause. */
uint64_t crash_find_variable(struct vm *vm);
/* Under a pause. The thread of the fault is 0 if that is not known. */
void crash_read(struct vm *vm, uint64_t variable, struct crash *out, struct thread_fault *fault);
