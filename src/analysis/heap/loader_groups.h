/* Reachable class loaders that look leaked: several that define the same classes, or ones that were stopped. */
#pragma once

#include "analysis/heap/holders.h"

struct loader_group {
    const struct shape *loader_class;
    const struct shape *example; /* One of the classes that they define. */
    word_list loaders;           /* Without those that are known to be in use. */
    size_t stopped, in_use;
};

typedef VECTOR(struct loader_group) loader_group_list;

/* Most loaders first. */
void loader_groups_find(const struct ownership *ownership, loader_group_list *out);
void loader_groups_free(loader_group_list *groups);
