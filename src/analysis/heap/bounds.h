/* Caches and queues that have a limit of their own, and so cannot grow for ever. */
#pragma once

#include "model/objects.h"

/* How full the object is, from above 0 to 1. It is 0 for one that has no limit, or none that is understood. */
double bound_read_fullness(struct objects *objects, uint64_t object);
