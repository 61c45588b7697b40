/* How full the heap may be, from the collector's own figures. No object is read. */
#pragma once

#include "hotspot/runtime/vm.h"

/* Where the JVM counts the OutOfMemoryErrors that it throws. All are 0 without .symtab. */
struct heap_use_variables {
    uint64_t errors, metaspace_errors, class_space_errors;
};

struct heap_use {
    uint64_t maximum, used;
    uint64_t room;      /* The most that long-lived objects can take before every collection has to be a full one. */
    uint64_t lasting;   /* What may be long-lived. It includes garbage that no collection has looked at yet. */
    bool has_old_space; /* Then `room` and `lasting` are those of the old generation. */
    uint32_t errors, metaspace_errors;
};

/* Needs no pause. */
struct heap_use_variables heap_use_find_variables(struct vm *vm);
/* Under a pause. */
struct heap_use heap_use_read(struct vm *vm, struct heap_use_variables variables);
