/* Where a call stands in its method's code. Under a pause. Texts live as long as the snapshot. */
#pragma once

#include "hotspot/metadata/method.h"
#include "model/call_context.h"

/* Replaces what `out` had. False if the code cannot be read. */
bool call_context_read(struct vm *vm, const struct location *location, struct call_context *out);
