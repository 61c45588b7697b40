#include "base/shared_arena.h"

#include "base/memory.h"

#include <stdlib.h>

struct shared_arena *shared_arena_new(struct shared_arena *parent) {
    struct shared_arena *shared = memory_allocate(1, sizeof *shared);
    shared->parent = parent ? shared_arena_hold(parent) : NULL;
    return shared_arena_hold(shared);
}

struct shared_arena *shared_arena_hold(struct shared_arena *shared) {
    shared->holders++;
    return shared;
}

void shared_arena_release(struct shared_arena **holder) {
    struct shared_arena *shared = *holder;
    *holder = NULL;
    while (shared && !--shared->holders) {
        struct shared_arena *parent = shared->parent;
        arena_free(&shared->arena);
        free(shared);
        shared = parent;
    }
}
