/* Objects of a heap as a short text each. A part that cannot be read says so in its place. */
#pragma once

#include "base/arena.h"
#include "evidence/evidence.h"

/* While the evidence's heap is open. Gives a text for each address, in the arena. */
const char *const *object_values_read(struct evidence *evidence, const uint64_t *addresses, size_t count,
                                      struct arena *arena);
