/* The model's inspector, for a vm. It serves in the reading that gave the dump. */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/observation.h"

struct inspector *vm_inspector_open(struct vm *vm, const struct thread_dump *dump);
void vm_inspector_close(struct inspector *inspector);
