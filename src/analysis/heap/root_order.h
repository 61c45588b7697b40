/* Which roots are alike, and which explain an object best. */
#pragma once

#include "model/heap.h"

/* The earlier ones explain better. */
enum stage {
    STAGE_STATICS,
    STAGE_THREADS,
    STAGE_THREAD_LOCALS,
    STAGE_CLASSES,
    STAGE_OWN_FRAMES,
    STAGE_LIBRARY_FRAMES,
    STAGE_REST,
};

enum stage root_stage(const struct roots *roots, const struct root *root);
/* Equal for roots of one kind of place, such as the threads of a pool, and from one reading to the next. */
uint64_t root_key(const struct roots *roots, const struct root *root);

static inline uint64_t key_with(uint64_t key, uint64_t part) {
    return hash_word(hash_word(key) + part);
}
