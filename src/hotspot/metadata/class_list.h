/*
 * Reading the classes that a JVM has loaded. All under a pause. The caller frees the list, which holds its snapshot
 * until then. A class that cannot be read is left out with a warning.
 */
#pragma once

#include "classfile/hierarchy.h"
#include "hotspot/metadata/klass.h"
#include "model/class_list.h"

/* Every loader, and the classes whose names match a shell pattern; all of them if that is NULL. */
void class_list_read(struct vm *vm, const char *pattern, struct class_list *out);
/* Adds every loaded class. */
void class_list_read_hierarchy(struct vm *vm, struct hierarchy *out);
