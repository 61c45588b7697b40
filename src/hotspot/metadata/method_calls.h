/* A method's calls, from its bytecodes. Under a pause. */
#pragma once

#include "hotspot/metadata/method.h"
#include "model/calls.h"

/* The result lies in the arena. It is empty for a method whose code cannot be read. */
const struct method_calls *method_calls_read(struct vm *vm, const struct method *method, struct arena *arena);
