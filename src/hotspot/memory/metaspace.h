/* The memory that holds the JVM's classes. What is not understood leaves `is_known` false. */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/memory_account.h"

/* Sets the two areas of `use`, but for their limits. Appends to each list that is not NULL. */
void metaspace_read(struct vm *vm, struct memory_use *use, loader_metaspace_list *loaders, range_list *reserved);
