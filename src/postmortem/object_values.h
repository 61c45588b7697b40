/* Objects of a heap as a short text each. A part that cannot be read says so in its place. */
#pragma once

#include "base/arena.h"
#include "model/objects.h"

/* Gives a text for each address, in the arena. */
const char *const *object_values_read(struct objects *objects, const uint64_t *addresses, size_t count,
                                      struct arena *arena);
