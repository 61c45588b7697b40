/* The shortest paths from the roots to an object, or to the instances of a class. */
#pragma once

#include "analysis/heap/object_facts.h"
#include "base/error.h"

struct path_goal {
    uint64_t address;       /* Or 0 for a class. */
    const char *class_name; /* Classes of this name, from any loader. */
    enum reach reach;
};

struct root_path {
    const struct root *root;
    VECTOR(struct object_facts) steps; /* From the root's object to the goal. */
    uint64_t instances; /* Of a class: how many are reached through the same kinds of object and field. */
};

struct root_paths {
    VECTOR(struct root_path)
    paths;                  /* For an object, one through each referrer, shortest first. For a class, the commonest. */
    uint64_t found;         /* All the referrers, or all the reachable instances. */
    uint64_t of_subclasses; /* Reachable instances that `found` leaves out. */
};

struct error *root_paths_find(struct heap *heap, const struct roots *roots, struct path_goal goal, size_t limit,
                              struct root_paths *out);
void root_paths_free(struct root_paths *paths);
