/*
 * How full the heap may be, from the collector's own figures. No object is read. Nothing is allocated, and a figure
 * that cannot be read is 0.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/observation.h"

/* Where the JVM counts the OutOfMemoryErrors that it throws. All are 0 without .symtab. */
struct heap_use_variables {
    uint64_t errors, metaspace_errors, class_space_errors;
};

/* Needs no pause. */
struct heap_use_variables heap_use_find_variables(struct vm *vm);
/* Under a pause. */
struct heap_use heap_use_read(struct vm *vm, struct heap_use_variables variables);
