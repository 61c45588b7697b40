/* The answer of `memory`, as text and as JSON. */
#pragma once

#include "analysis/memory/growth.h"
#include "base/output/output.h"

struct memory_view {
    const struct memory_overview *overview;
    const struct memory_growth *growth; /* NULL unless it is compared with an earlier one. */
    size_t limit;                       /* Of each list of holders, loaders and files. */
};

void memory_print_text(struct output *output, const struct memory_view *view);
void memory_print_json(struct output *output, const struct jvm_facts *jvm, const struct memory_view *view);
/* All but the heap's findings and the growth, as members of an object that is open. */
void memory_add_json_members(struct output *output, const struct memory_overview *overview, size_t limit);
