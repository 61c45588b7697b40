/* How a search from object to object treats the objects of each class. A zeroed struct plans knows no class yet. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "model/objects.h"

struct plan {
    bool is_left_out, is_thread;
    size_t count;
    struct plan_step {
        struct klass *holder; /* It declares the field. */
        const struct java_field *field;
        uint32_t offset;
    } * steps;
};

struct plans {
    struct arena arena;
    struct map by_klass;
};

const struct plan *plans_get(struct plans *plans, struct objects *objects, struct klass *klass);
void plans_free(struct plans *plans);
