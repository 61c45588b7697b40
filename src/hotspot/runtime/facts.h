/*
 * What the model says of a JVM, from its runtime. These need no pause and cannot fail. The texts belong to the runtime.
 */
#pragma once

#include "hotspot/runtime/vm.h"

/* Fills vm->runtime.facts, once the settings are read. */
void vm_describe(struct vm *vm);
/* The JDK's version as people know it. It needs no more than vm_open(). */
const char *vm_jdk_version(struct vm *vm);
