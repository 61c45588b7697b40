/* What the commands that tell of memory share. */
#pragma once

#include "analysis/memory/overview.h"
#include "evidence/evidence.h"

/* While the heap's objects can be read. Call heap_conclude() before showing the overview, which the caller frees. */
void overview_read(struct evidence *evidence, struct heap *heap, const struct ownership *ownership,
                   struct overview_request request, struct memory_overview *out);
