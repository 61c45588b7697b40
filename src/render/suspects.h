/* Leak suspects, waste and growth by holder, as sections of a larger answer. */
#pragma once

#include "analysis/heap/suspects.h"
#include "base/output/output.h"

/* Each starts with a heading, and ends without an empty line. */
void heap_findings_print_text(struct output *output, const struct heap_findings *findings);
void heap_growth_print_text(struct output *output, const struct heap_growth *growth);

/* Members of an object that is open: "leak_suspects", "other_holders" and "waste". They are null for NULL. */
void heap_findings_add_json(struct output *output, const struct heap_findings *findings);
/* The member "growth_by_holder", which is null for NULL. */
void heap_growth_add_json(struct output *output, const struct heap_growth *growth);
/* An array of objects with "name", "path", "objects", "bytes" and "example". */
void json_holders(struct output *output, const char *key, const struct holder *holders, size_t count);
