/* The answer of `objects`, as text and as JSON. */
#pragma once

#include "analysis/heap/listing.h"
#include "base/output/output.h"

void listing_print_text(struct output *output, const struct listing *listing);
void listing_print_json(struct output *output, const struct jvm_facts *jvm, const struct listing *listing);
