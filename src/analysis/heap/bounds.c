#include "analysis/heap/bounds.h"

struct bound {
    int64_t used, limit;
};

static struct bound read_guava_cache(struct objects *objects, uint64_t cache) {
    struct bound bound = {.limit = (int64_t)objects_get(objects, cache, "maxWeight")};
    uint64_t segments = objects_get(objects, cache, "segments");
    for (uint32_t i = 0, count = objects_length(objects, segments); i < count; i++)
        bound.used +=
            (uint32_t)MIN_OF(objects_get(objects, objects_element(objects, segments, i), "totalWeight"), UINT32_MAX);
    return bound;
}

/* Only those of its generated classes that have a limit have these fields. */
static struct bound read_caffeine_cache(struct objects *objects, uint64_t cache) {
    return (struct bound){(int64_t)objects_get(objects, cache, "weightedSize"),
                          (int64_t)objects_get(objects, cache, "maximum")};
}

static struct bound read_linked_queue(struct objects *objects, uint64_t queue) {
    int64_t capacity = (int64_t)objects_get(objects, queue, "capacity");
    return (struct bound){(int64_t)objects_get(objects, objects_get(objects, queue, "count"), "value"),
                          capacity == INT32_MAX ? 0 : capacity};
}

static struct bound read_array_queue(struct objects *objects, uint64_t queue) {
    return (struct bound){(int64_t)objects_get(objects, queue, "count"),
                          objects_length(objects, objects_get(objects, queue, "items"))};
}

static const struct {
    const char *class_name;
    struct bound (*read)(struct objects *objects, uint64_t object);
} rows[] = {
    {"com.google.common.cache.LocalCache", read_guava_cache},
    {"com.github.benmanes.caffeine.cache.BoundedLocalCache", read_caffeine_cache},
    {"java.util.concurrent.LinkedBlockingQueue", read_linked_queue},
    {"java.util.concurrent.ArrayBlockingQueue", read_array_queue},
};

double bound_read_fullness(struct objects *objects, uint64_t object) {
    const struct klass *klass = objects_class_of(objects, object);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct bound bound = klass_is_a(klass, rows[i].class_name) ? rows[i].read(objects, object) : (struct bound){0};
        if (bound.used > 0 && bound.limit > 0)
            return MIN_OF((double)bound.used / (double)bound.limit, 1);
    }
    return 0;
}
