/*
 * What the walks over arrays and over nodes share. For this folder alone. They return no errors: the walk keeps the
 * first, and its starter owns that.
 */
#pragma once

#include "expr/collections/collections.h"

struct walk {
    struct expr_host *host;
    const struct collection *collection;
    int64_t to_skip, wanted;
    int64_t expected; /* Of those wanted, by the size. It goes below 0 if there are more. */
    bool is_stopped;
    bool (*visit)(void *context, const struct entry *entry);
    void *context;
    struct error *error; /* The first. */

    struct expr_class *node_class;
    const struct expr_member *value_field;
};

/* Passes an entry on, if it is one of those wanted. */
void walk_yield(struct walk *walk, struct expr_value key, struct expr_value value, struct expr_place place);
/* Returns whether there is an error. While the host defers, the walk goes on as if it had passed `entries`. */
bool walk_fails(struct walk *walk, struct error *error, int64_t entries);

/* Visits the slots of an array with gaps, `stride` at a time, in chunks that suit how many entries are wanted. */
void walk_slots(struct walk *walk, uint64_t array, int stride,
                void (*visit)(struct walk *walk, const struct expr_value *slot, int32_t index, int32_t length));
void walk_nodes(struct walk *walk);
void walk_scala(struct walk *walk);
