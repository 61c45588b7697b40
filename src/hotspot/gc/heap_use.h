/*
 * How full the heap may be, from the collector's own figures. No object is read. Nothing is allocated, and a figure
 * that cannot be read is 0.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/observation.h"

/* Under a pause. */
struct heap_use heap_use_read(struct vm *vm);
