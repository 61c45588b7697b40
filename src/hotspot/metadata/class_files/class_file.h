/*
 * Rebuilding the class file of a loaded class from the JVM's metadata. Rebuilding needs a pause. The caller frees the
 * bytes; a class that cannot be rebuilt has none, and `failure` says why.
 */
#pragma once

#include "classfile/hierarchy.h"
#include "hotspot/runtime/vm.h"
#include "model/class_list.h"

/* Whether this JVM's classes can be rebuilt at all. */
struct error *class_files_check(const struct vm *vm);
/* The hierarchy serves to compute the stack maps that the JVM has not kept. */
struct class_file class_file_rebuild(struct vm *vm, uint64_t klass, struct hierarchy *hierarchy);
