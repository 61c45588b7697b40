/* Tomcat's own JDBC pool. */
#include "analysis/waits/collections.h"
#include "analysis/waits/pools/pool.h"

/* It sets a connection's time when it lends it. */
static const char *read_pool(struct wait_reader *reader, struct pool *pool) {
    struct objects *objects = reader->objects;
    uint64_t properties = objects_get(objects, pool->object, "poolProperties");
    uint64_t idle = objects_get(objects, pool->object, "idle");
    const char *name = reader_text(reader, properties, "name");
    pool->name = name ? arena_printf(reader->arena, "pool \"%s\"", name) : "a Tomcat JDBC pool";
    pool->noun = "connection";
    pool->setting = "maxActive";
    pool->limit = object_number(objects, properties, "maxActive");
    pool->progress = (uint64_t)object_number(objects, pool->object, "returnedCount");
    word_list busy = {0};
    bool is_known = collection_list(objects, objects_get(objects, pool->object, "busy"), SIZE_MAX, &busy);
    VECTOR_EACH (entry, &busy) {
        VECTOR_PUSH(&pool->loans, {.entry = *entry,
                                   .lent = *entry,
                                   .resource = objects_get(objects, *entry, "connection"),
                                   .stamp = objects_get(objects, *entry, "timestamp")});
    }
    VECTOR_FREE(&busy);
    if (!collection_count(
            objects, object_is_like(objects, idle, ".FairBlockingQueue") ? objects_get(objects, idle, "items") : idle,
            &pool->idle))
        return "idle";
    return !is_known ? "busy" : !object_has_field(objects, properties, "maxActive") ? "maxActive" : NULL;
}

/* A facade leads through the interceptors to the connection, until it is closed. */
static uint64_t follow_handle(struct objects *objects, uint64_t handle) {
    enum {
        MOST_INTERCEPTORS = 50
    };
    for (int i = 0; i < MOST_INTERCEPTORS && objects_get(objects, handle, "next"); i++)
        handle = objects_get(objects, handle, "next");
    return objects_get(objects, handle, "connection");
}

const struct pool_library tomcat_jdbc_library = {
    .name = "Tomcat's JDBC pool",
    .pool_class = ".jdbc.pool.ConnectionPool",
    .waits = (const struct method_pattern[]){{".jdbc.pool.FairBlockingQueue", "poll"},
                                             {".jdbc.pool.ConnectionPool", "borrowConnection"},
                                             {0}},
    .makes = (const struct method_pattern[]){{".jdbc.pool.ConnectionPool", "createConnection"},
                                             {".jdbc.pool.ConnectionPool", "borrowConnection"},
                                             {0}},
    .insides = (const char *const[]){".jdbc.pool.FairBlockingQueue", NULL},
    .advice = "With suspectTimeout and logAbandoned set, the pool logs where each was borrowed.",
    .read = read_pool,
    .handle_class = "DisposableConnectionFacade",
    .in_place_of = "ConnectionPool",
    .follow_handle = follow_handle,
};
