/* Leaked class loaders as suspects: what they keep, and each place from which the program still reaches into them. */
#pragma once

#include "analysis/heap/suspects.h"

/* Appends them without their summaries. `kept_bytes` gets, for each route, the bytes of the suspect that it lies in. */
void loader_suspects_find(const struct ownership *ownership, struct arena *arena, suspect_list *out,
                          uint64_t *kept_bytes);
