/* c3p0. */
#include "analysis/waits/collections.h"
#include "analysis/waits/pools/pool.h"

/* A resource's card has the time at which it was lent, or -1. The pool itself keeps the proxy that it has lent. */
static const char *read_pool(struct wait_reader *reader, struct pool *pool) {
    struct objects *objects = reader->objects;
    map_member_list cards = {0};
    const char *missing = !object_has_field(objects, pool->object, "max") ? "max" : NULL;
    if (!collection_list_map(objects, objects_get(objects, pool->object, "managed"), &cards))
        missing = "managed";
    pool->name = "a pool of c3p0";
    pool->noun = "connection";
    pool->setting = "maxPoolSize";
    pool->limit = object_number(objects, pool->object, "max");
    VECTOR_EACH (card, &cards) {
        missing = object_has_field(objects, card->value, "checkout_time") ? missing : "checkout_time";
        int64_t lent_at = object_number(objects, card->value, "checkout_time");
        if (lent_at < 0)
            pool->idle++;
        else
            VECTOR_PUSH(&pool->loans, {.entry = card->key,
                                       .lent = objects_get(objects, card->key, "exposedProxy") ?: card->key,
                                       .resource = objects_get(objects, card->key, "physicalConnection"),
                                       .stamp = (uint64_t)lent_at});
    }
    VECTOR_FREE(&cards);
    return missing;
}

const struct pool_library c3p0_library = {
    .name = "c3p0",
    .pool_class = ".resourcepool.BasicResourcePool",
    .waits = (const struct method_pattern[]){{".resourcepool.BasicResourcePool", "awaitAvailable"}, {0}},
    .makes = (const struct method_pattern[]){{".resourcepool.BasicResourcePool", "doAcquire"}, {0}},
    .insides = (const char *const[]){NULL},
    .advice = "With unreturnedConnectionTimeout and debugUnreturnedConnectionStackTraces set, c3p0 logs where each "
              "was borrowed.",
    .read = read_pool,
};
