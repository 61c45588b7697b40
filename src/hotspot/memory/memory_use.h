/* The JVM's own figures of its memory. No object is visited, and the cost grows with the loaders and their classes. */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/memory_account.h"

void memory_use_read(struct vm *vm, struct memory_use *out);
/* The same, which also appends the metaspace of each loader, and what metaspace and the code cache have reserved. */
void memory_use_read_places(struct vm *vm, struct memory_use *out, loader_metaspace_list *loaders,
                            range_list *metaspace, range_list *code);
