/* Apache HttpClient 4 and 5. Their pools have a limit for each route, and all but the lax one a limit for the whole. */
#include "analysis/waits/collections.h"
#include "analysis/waits/pools/pool.h"
#include "base/cstring.h"

/* Such as "example.com:443". Equal routes are often different objects, so they are compared by this. May be NULL. */
static const char *name_route(struct wait_reader *reader, uint64_t route) {
    struct objects *objects = reader->objects;
    uint64_t target = objects_get(objects, route, "targetHost") ?: route;
    uint64_t host = objects_get(objects, target, "host") ?: target;
    const char *name = reader_text(reader, host, "hostname") ?: reader_text(reader, host, "name");
    int64_t port = object_number(objects, host, "port");
    return name && port > 0 ? arena_printf(reader->arena, "%s:%d", name, (int)port) : name;
}

/* What a map by routes has for this one, or 0. */
static uint64_t look_up(struct wait_reader *reader, uint64_t map, uint64_t route) {
    map_member_list members = {0};
    collection_list_map(reader->objects, map, &members);
    const char *name = members.count ? name_route(reader, route) : NULL;
    uint64_t found = 0;
    VECTOR_EACH (member, &members) {
        if (member->key == route || (!found && name && string_equals_or_null(name, name_route(reader, member->key))))
            found = member->value;
    }
    VECTOR_FREE(&members);
    return found;
}

static int64_t limit_of_route(struct wait_reader *reader, uint64_t pool, uint64_t part) {
    struct objects *objects = reader->objects;
    if (object_has_field(objects, part, "max"))
        return object_number(objects, part, "max");
    uint64_t own = look_up(reader, objects_get(objects, pool, "maxPerRoute"), objects_get(objects, part, "route"));
    return own ? object_number(objects, own, "value") : object_number(objects, pool, "defaultMaxPerRoute");
}

/* The leased entries are a set, or in the lax pool the keys of a map. */
static bool list_leased(struct objects *objects, uint64_t owner, word_list *out) {
    uint64_t leased = objects_get(objects, owner, "leased");
    map_member_list members = {0};
    bool is_known = collection_list_map(objects, leased, &members) || collection_list(objects, leased, SIZE_MAX, out);
    VECTOR_EACH (member, &members)
        VECTOR_PUSH(out, member->key);
    VECTOR_FREE(&members);
    return is_known;
}

static uint64_t part_if_full(struct wait_reader *reader, uint64_t pool, uint64_t part) {
    word_list leased = {0};
    list_leased(reader->objects, part, &leased);
    bool is_full = (int64_t)leased.count >= limit_of_route(reader, pool, part);
    VECTOR_FREE(&leased);
    return is_full ? part : 0;
}

/* A borrower has its route's pool at hand, or the route, or a future that only the pending request ties to one. */
static uint64_t find_route(struct wait_reader *reader, uint64_t pool, const frame_object_list *held) {
    struct objects *objects = reader->objects;
    uint64_t route = 0, future = 0;
    VECTOR_EACH (each, held) {
        uint64_t outer = objects_get(objects, each->object, "this$0");
        if (object_is_like(objects, each->object, ".pool.RouteSpecificPool"))
            return part_if_full(reader, pool, each->object);
        route = route ? route : objects_get(objects, each->object, "val$route");
        future = !future && outer == pool ? each->object : future;
    }
    word_list requests = {0};
    if (!route)
        collection_list(objects, objects_get(objects, pool, "pendingRequests"), SIZE_MAX, &requests);
    VECTOR_EACH (request, &requests)
        route = objects_get(objects, *request, "future") == future ? objects_get(objects, *request, "route") : route;
    VECTOR_FREE(&requests);
    uint64_t part = look_up(reader, objects_get(objects, pool, "routeToPool"), route);
    return part ? part_if_full(reader, pool, part) : 0;
}

/* An entry's time is set when it is made, and when it comes back. */
static const char *read_pool(struct wait_reader *reader, struct pool *pool) {
    static const char *const fields[] = {"updated", "created", NULL};
    struct objects *objects = reader->objects;
    uint64_t route = objects_get(objects, pool->object, "route");
    uint64_t part = route ? pool->object : pool->part, owner = part ? part : pool->object;
    const char *name = name_route(reader, objects_get(objects, part, "route"));
    pool->name = name ? arena_printf(reader->arena, "HttpClient's pool for %s", name) : "HttpClient's pool";
    pool->noun = "connection";
    pool->setting = part ? "maxConnPerRoute" : "maxConnTotal";
    pool->limit = part ? limit_of_route(reader, pool->object, part) : object_number(objects, owner, "maxTotal");
    word_list leased = {0};
    const char *missing = !list_leased(objects, owner, &leased) ? "leased" : pool->limit <= 0 ? pool->setting : NULL;
    VECTOR_EACH (entry, &leased) {
        missing = missing ? missing : object_lacks_field(objects, *entry, fields);
        uint64_t connection = objects_get(objects, objects_get(objects, *entry, "connRef"), "value");
        const struct klass *klass = objects_class_of(objects, connection);
        pool->is_asynchronous |= klass && !strstr(klass->name, ".impl.io.");
        VECTOR_PUSH(&pool->loans,
                    {.entry = *entry,
                     .lent = *entry,
                     .stamp = objects_get(objects, *entry, "updated") + objects_get(objects, *entry, "created")});
    }
    VECTOR_FREE(&leased);
    return missing;
}

static uint64_t follow_handle(struct objects *objects, uint64_t handle) {
    return objects_get(objects, handle, "poolEntry")
               ?: objects_get(objects, objects_get(objects, handle, "poolEntryRef"), "value");
}

#define ENDPOINT "client5.http.impl.io.PoolingHttpClientConnectionManager$InternalConnectionEndpoint"

static const char advice[] =
    "A response keeps its connection until it is closed or read to its end, whatever its status.";

const struct pool_library http4_library = {
    .name = "HttpClient 4",
    .pool_class = ".http.pool.AbstractConnPool",
    .waits = (const struct method_pattern[]){{".http.pool.AbstractConnPool", "getPoolEntryBlocking"},
                                             {".http.pool.PoolEntryFuture", "await"},
                                             {0}},
    .insides = (const char *const[]){".pool.RouteSpecificPool", NULL},
    .advice = advice,
    .find_part = find_route,
    .read = read_pool,
    .handle_class = "impl.conn.CPoolProxy",
    .in_place_of = "pool.AbstractConnPool",
    .follow_handle = follow_handle,
};

static const struct method_pattern waits5[] = {{".core5.concurrent.BasicFuture", "get"}, {0}};
static const char *const insides5[] = {"ConnPool$PerRoutePool", NULL};

const struct pool_library http5_strict_library = {
    .name = "HttpClient 5",
    .pool_class = ".core5.pool.StrictConnPool",
    .waits = waits5,
    .insides = insides5,
    .advice = advice,
    .find_part = find_route,
    .read = read_pool,
    .handle_class = ENDPOINT,
    .in_place_of = "core5.pool.StrictConnPool",
    .follow_handle = follow_handle,
};

/* Each of its routes is a pool of its own. */
const struct pool_library http5_lax_library = {
    .name = "HttpClient 5",
    .pool_class = ".core5.pool.LaxConnPool$PerRoutePool",
    .waits = waits5,
    .insides = insides5,
    .advice = advice,
    .read = read_pool,
    .handle_class = ENDPOINT,
    .in_place_of = "core5.pool.LaxConnPool$PerRoutePool",
    .follow_handle = follow_handle,
};
