/* Telling a layout that is read wrongly, by things that every JVM holds. Its texts are constants. */
#pragma once

#include "hotspot/runtime/vm.h"

/*
 * NULL, or what does not read as it must. It needs the settings but no pause, and reads a few dozen pages. What the JVM
 * has not made yet, or is moving, passes.
 */
const char *self_check(struct vm *vm);
