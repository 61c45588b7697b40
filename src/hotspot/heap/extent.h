/*
 * Where the heap lies, and which parts of it hold objects. The finder is valid as long as the vm, and the lists that it
 * fills are its caller's.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "target/capture.h"

/* Its answers are exact under a pause. It adds no warnings, since readers of the capture meet the same troubles. */
struct heap_finder heap_finder_of(struct vm *vm);
