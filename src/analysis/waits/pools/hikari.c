/* HikariCP. */
#include "analysis/waits/collections.h"
#include "analysis/waits/pools/pool.h"
#include "base/secrets.h"

enum {
    STATE_NOT_IN_USE = 0,
    STATE_IN_USE = 1
};

/* An entry's time changes each time that it comes back. */
static const char *read_entries(struct objects *objects, uint64_t list, struct pool *pool) {
    static const char *const fields[] = {"state", "lastAccessed", "connection", NULL};
    word_list entries = {0};
    const char *missing = collection_list(objects, list, SIZE_MAX, &entries) ? NULL : "sharedList";
    VECTOR_EACH (entry, &entries) {
        missing = missing ? missing : object_lacks_field(objects, *entry, fields);
        int64_t state = object_number(objects, *entry, "state");
        pool->idle += state == STATE_NOT_IN_USE;
        if (state == STATE_IN_USE)
            VECTOR_PUSH(&pool->loans, {.entry = *entry,
                                       .resource = objects_get(objects, *entry, "connection"),
                                       .stamp = objects_get(objects, *entry, "lastAccessed")});
    }
    VECTOR_FREE(&entries);
    return missing;
}

static const char *read_pool(struct wait_reader *reader, struct pool *pool) {
    struct objects *objects = reader->objects;
    uint64_t config = objects_get(objects, pool->object, "config");
    const char *name = reader_text(reader, pool->object, "poolName");
    if (!name || !object_has_field(objects, config, "maxPoolSize"))
        return name ? "maxPoolSize" : "poolName";
    pool->name = arena_printf(reader->arena, "pool \"%s\"", name);
    pool->noun = "connection";
    pool->setting = "maximumPoolSize";
    pool->limit = object_number(objects, config, "maxPoolSize");
    uint64_t failure = objects_get(objects, objects_get(objects, pool->object, "lastConnectionFailure"), "value");
    const char *message = objects_string(objects, objects_get(objects, failure, "java.lang.Throwable.detailMessage"));
    const struct klass *klass = objects_class_of(objects, failure);
    if (klass)
        pool->failure = arena_printf(reader->arena, "%s: %s", klass->name,
                                     secrets_mask_text(reader->arena, message ? message : "no message"));
    return read_entries(objects,
                        objects_get(objects, objects_get(objects, pool->object, "connectionBag"), "sharedList"), pool);
}

/* A closed proxy keeps its entry, but not the connection. */
static uint64_t follow_handle(struct objects *objects, uint64_t handle) {
    uint64_t entry = objects_get(objects, handle, "poolEntry");
    return objects_get(objects, entry, "connection") == objects_get(objects, handle, "delegate") ? entry : 0;
}

const struct pool_library hikari_library = {
    .name = "HikariCP",
    .pool_class = ".hikari.pool.HikariPool",
    .waits = (const struct method_pattern[]){{".hikari.util.ConcurrentBag", "borrow"}, {0}},
    .makes = (const struct method_pattern[]){{".hikari.pool.HikariPool$PoolEntryCreator", "call"}, {0}},
    .insides = (const char *const[]){".hikari.util.ConcurrentBag", ".hikari.pool.PoolEntry", NULL},
    .advice = "With leakDetectionThreshold set, HikariCP logs where each was borrowed.",
    .read = read_pool,
    .handle_class = "ProxyConnection",
    .in_place_of = "HikariPool",
    .follow_handle = follow_handle,
};
