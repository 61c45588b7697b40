/* The instances of the classes that a user names, each with its sizes. */
#pragma once

#include "analysis/heap/object_tree.h"

/*
 * Sets a flag for each of the heap's shapes. The name is a full one, the end of one such as "Order" or "Map.Entry", an
 * array's as in source, or a pattern with `*`. Classes of all loaders count. A name that could mean several is refused.
 * `*full_name` is the class's own, or the pattern.
 */
MUST_USE struct error *instances_choose_classes(struct heap *heap, const char *name, bool with_subtypes,
                                                bool *is_wanted, const char **full_name);

struct instance {
    uint64_t address;
    const struct shape *shape;
    uint64_t own_bytes;
    /* The rest is 0 unless it is strongly reachable. It retains the nodes from its own up to `end`. */
    uint64_t retained_bytes;
    uint32_t node, end;
};

/* Returns whether to go on. */
typedef bool instance_visitor(void *context, const struct instance *instance);

/*
 * Visits those in the heap's coverage on the caller's thread, in an order that depends on the heap alone. Each comes
 * before those that it retains.
 */
MUST_USE struct error *instances_visit(struct heap *heap, const bool *is_wanted, instance_visitor *visit,
                                       void *context);

/* A zeroed struct is an empty sum. */
struct instance_totals {
    uint64_t count, own_bytes;
    uint64_t retained_bytes; /* An instance that another of them retains counts once. */
    uint64_t not_strongly_reachable;
    uint32_t counted_until;
};

/* In the order of the visit. */
void instance_totals_add(struct instance_totals *totals, const struct instance *instance);
