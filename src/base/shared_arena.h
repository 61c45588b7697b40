/* An arena that lives as long as anyone holds it. Not thread safe. */
#pragma once

#include "base/arena.h"

struct shared_arena {
    struct arena arena;
    struct shared_arena *parent; /* What its contents point into; may be NULL. */
    size_t holders;
};

/* The caller is its first holder. It holds `parent`, unless that is NULL, until it is freed itself. */
struct shared_arena *shared_arena_new(struct shared_arena *parent) __attribute__((returns_nonnull));
/* Returns its argument, which the caller releases later. */
struct shared_arena *shared_arena_hold(struct shared_arena *shared);
/* Gives up the hold in `*holder`, if there is one, and sets that to NULL. */
void shared_arena_release(struct shared_arena **holder);
