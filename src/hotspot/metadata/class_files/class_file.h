/* Rebuilding the class file of a loaded class from the JVM's metadata. */
#pragma once

#include "classfile/hierarchy.h"
#include "hotspot/runtime/vm.h"

/* What a rebuilt class lacks, beyond what no JVM keeps. */
enum class_loss {
    LOST_STACK_MAPS = 1,
    LOST_PATCHED_CONSTANTS = 2,
    LOST_NESTS = 4,
};

struct class_file {
    struct buffer bytes; /* The caller frees them. */
    unsigned losses;
    bool has_computed_stack_maps;
    const char *failure; /* Why there are no bytes, or NULL. */
};

/* Whether this JVM's classes can be rebuilt at all. */
struct error *class_files_check(const struct vm *vm);
/* The hierarchy serves to compute the stack maps that the JVM has not kept. */
struct class_file class_file_rebuild(struct vm *vm, uint64_t klass, struct hierarchy *hierarchy);
