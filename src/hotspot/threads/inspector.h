/* The model's inspector, for a vm. It serves in the reading that gave the dump. */
#pragma once

#include "hotspot/threads/thread_sample.h"
#include "model/observation.h"

struct inspector *vm_inspector_open(struct vm *vm, const struct thread_dump *dump);
/* While the thread's copy is shown. */
struct inspector *vm_inspector_open_sample(struct vm *vm, const struct thread_sample *sample);
void vm_inspector_close(struct inspector *inspector);
