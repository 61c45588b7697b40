/* Paths from the roots, and the shortest ones to an object. */
#pragma once

#include "analysis/heap/object_facts.h"
#include "base/arena.h"
#include "base/words.h"

struct path_goal {
    uint64_t address;       /* Or 0 for a class. */
    const char *class_name; /* Classes of this name, from any loader. */
    enum reach reach;
};

struct root_path {
    const struct root *root;
    VECTOR(struct object_facts) steps; /* From the root's object to the goal. */

    /* Of a class: the instances that have the same holder as this one, and the bytes that are held through them. */
    uint64_t instances, bytes;
    const char *holder;
};

struct root_paths {
    struct arena arena;
    /* For an object, one through each referrer, shortest first. For a class, one for each holder, largest first. */
    VECTOR(struct root_path) paths;
    uint64_t found; /* All the referrers, or all the reachable instances. */

    /* Of a class. */
    uint64_t bytes;
    uint64_t of_subclasses; /* Reachable instances that `found` leaves out. */
    uint64_t holders_left_out;
    uint64_t weakly_held, garbage; /* The instances that are not found. */
    bool knows_garbage;            /* False where dead objects cannot be read. */
};

/* The goal has an address. */
struct error *root_paths_find(struct heap *heap, const struct roots *roots, struct path_goal goal, size_t limit,
                              struct root_paths *out);
/* The addresses lead from the goal back to the root's object. The result is valid until the next call. */
struct root_path *root_paths_add(struct root_paths *paths, struct heap_cursor *cursor, const struct root *root,
                                 const word_list *addresses, enum reach reach);
void root_paths_free(struct root_paths *paths);
