/* Commons Pool 2, and what is built on it: DBCP, Tomcat's copy of both, Jedis and many more. */
#include "analysis/phrases.h"
#include "analysis/waits/collections.h"
#include "analysis/waits/pools/pool.h"
#include "base/cstring.h"
#include "base/secrets.h"

static const char *add_members(struct objects *objects, uint64_t owner, struct pool *pool) {
    map_member_list members = {0};
    const char *missing =
        collection_list_map(objects, objects_get(objects, owner, "allObjects"), &members) ? NULL : "allObjects";
    VECTOR_EACH (member, &members) {
        /* Other records than the default one mostly wrap that. */
        uint64_t entry = member->value;
        uint64_t record =
            object_has_field(objects, entry, "state") ? entry : objects_get(objects, entry, "pooledObject");
        const char *state =
            objects_string(objects, objects_get(objects, objects_get(objects, record, "state"), "java.lang.Enum.name"));
        uint64_t lent = objects_get(objects, member->key, "instance") ?: objects_get(objects, member->key, "object");
        if (!state || !lent)
            missing = state ? "instance" : "state";
        else if (string_equals(state, "IDLE"))
            pool->idle++;
        else
            VECTOR_PUSH(&pool->loans,
                        {.entry = entry,
                         .lent = lent,
                         .stamp = objects_get(objects, record, "borrowedCount") +
                                  objects_get(objects, record, "createTime") +
                                  objects_get(objects, objects_get(objects, record, "createInstant"), "nanos")});
    }
    VECTOR_FREE(&members);
    return missing;
}

/* The name by which JMX knows it, unless that is the default one. */
static const char *read_given_name(struct wait_reader *reader, uint64_t pool) {
    struct objects *objects = reader->objects;
    uint64_t registered = objects_get(objects, pool, "objectName") ?: objects_get(objects, pool, "oname");
    const char *text = objects_string(objects, objects_get(objects, registered, "_canonicalName"));
    const char *name = text ? strstr(text, ",name=") ?: strstr(text, ":name=") : NULL;
    if (!name)
        return NULL;
    name += strlen(",name=");
    name += *name == '"';
    name = arena_copy_text(reader->arena, name, strcspn(name, ",\""));
    bool is_default = string_starts_with(name, "pool") && (!name[4] || string_is_number(name + 4));
    return is_default ? NULL : phrase_shortened(reader->arena, name, LONGEST_SHOWN_NAME);
}

/* Without its parameters. */
static const char *read_database(struct wait_reader *reader, uint64_t factory) {
    struct objects *objects = reader->objects;
    uint64_t source =
        objects_get(objects, factory, "connectionFactory") ?: objects_get(objects, factory, "connFactory");
    const char *url = objects_string(objects, objects_get(objects, source, "connectionString")
                                                  ?: objects_get(objects, source, "connectionUri")
                                                  ?: objects_get(objects, source, "connectUri"));
    url = url ? secrets_mask_text(reader->arena, url) : NULL;
    return url ? phrase_shortened(reader->arena, arena_copy_text(reader->arena, url, strcspn(url, "?;")),
                                  LONGEST_SHOWN_NAME)
               : NULL;
}

static const char *read_common(struct wait_reader *reader, struct pool *pool) {
    static const char *const fields[] = {"maxTotal", "borrowedCount", "returnedCount", "destroyedCount", NULL};
    struct objects *objects = reader->objects;
    struct arena *arena = reader->arena;
    uint64_t factory = objects_get(objects, pool->object, "factory");
    const char *name = read_given_name(reader, pool->object), *database = read_database(reader, factory);
    const struct klass *klass = objects_class_of(objects, pool->loans.count ? pool->loans.items[0].lent : factory);
    pool->name = name       ? arena_printf(arena, "pool \"%s\"", name)
                 : database ? arena_printf(arena, "the pool for %s", database)
                            : arena_printf(arena, "the pool of %s", klass ? phrase_simple_name(klass) : "objects");
    pool->noun = object_is_like(objects, factory, "ConnectionFactory") ? "connection" : "object";
    pool->setting = "maxTotal";
    pool->limit = object_number(objects, pool->object, "maxTotal");
    for (size_t i = 1; fields[i]; i++)
        pool->progress += (uint64_t)object_number(objects, pool->object, fields[i]);
    return object_lacks_field(objects, pool->object, fields);
}

static const char *read_pool(struct wait_reader *reader, struct pool *pool) {
    return add_members(reader->objects, pool->object, pool) ?: read_common(reader, pool);
}

static uint64_t find_key(struct wait_reader *reader, uint64_t pool, const frame_object_list *held) {
    struct objects *objects = reader->objects;
    int64_t limit = object_number(objects, pool, "maxTotalPerKey");
    VECTOR_EACH (each, held) {
        if (object_is_like(objects, each->object, "Pool$ObjectDeque"))
            return limit >= 0 && object_number(objects, each->object, "createCount") >= limit ? each->object : 0;
    }
    return 0;
}

static const char *describe_key(struct wait_reader *reader, uint64_t key) {
    const char *text = objects_string(reader->objects, key);
    const struct klass *klass = objects_class_of(reader->objects, key);
    if (!text)
        return klass ? phrase_instance(reader->arena, klass) : "one key";
    text = phrase_shortened(reader->arena, secrets_mask_text(reader->arena, text), LONGEST_SHOWN_NAME);
    return arena_printf(reader->arena, "key \"%s\"", text);
}

static const char *read_keyed_pool(struct wait_reader *reader, struct pool *pool) {
    struct objects *objects = reader->objects;
    map_member_list parts = {0};
    const char *missing =
        collection_list_map(objects, objects_get(objects, pool->object, "poolMap"), &parts) ? NULL : "poolMap";
    uint64_t key = 0;
    VECTOR_EACH (part, &parts) {
        key = part->value == pool->part ? part->key : key;
        if (!missing && (!pool->part || part->value == pool->part))
            missing = add_members(objects, part->value, pool);
    }
    VECTOR_FREE(&parts);
    missing = missing ? missing : read_common(reader, pool);
    if (missing || !pool->part)
        return missing;
    pool->name = arena_printf(reader->arena, "%s for %s", pool->name, describe_key(reader, key));
    pool->setting = "maxTotalPerKey";
    pool->limit = object_number(objects, pool->object, "maxTotalPerKey");
    /* The pool's own counts go on with its other keys. */
    pool->progress = 0;
    return NULL;
}

/* DBCP wraps its connections once more. */
static uint64_t follow_handle(struct objects *objects, uint64_t handle) {
    return objects_get(objects, handle, "connection") ?: objects_get(objects, handle, "_conn");
}

static const struct method_pattern waits[] = {{".pool2.impl.LinkedBlockingDeque", "takeFirst"},
                                              {".pool2.impl.LinkedBlockingDeque", "pollFirst"},
                                              {".pool2.impl.Generic", "create"},
                                              {".pool2.impl.", "wait"},
                                              {0}};
static const struct method_pattern makes[] = {{".pool2.impl.Generic", "create"}, {0}};
static const char *const insides[] = {".pool2.impl.DefaultPooledObject", ".pool2.impl.LinkedBlockingDeque",
                                      "Pool$IdentityWrapper", "Pool$ObjectDeque", NULL};
static const char advice[] =
    "With removeAbandonedOnBorrow and logAbandoned set, the pool logs where each was borrowed.";

const struct pool_library commons_library = {
    .name = "Commons Pool",
    .pool_class = ".pool2.impl.GenericObjectPool",
    .waits = waits,
    .makes = makes,
    .insides = insides,
    .advice = advice,
    .read = read_pool,
    .handle_class = "dbcp2.PoolingDataSource$PoolGuardConnectionWrapper",
    .in_place_of = "pool2.impl.GenericObjectPool",
    .follow_handle = follow_handle,
};

const struct pool_library commons_keyed_library = {
    .name = "Commons Pool",
    .pool_class = ".pool2.impl.GenericKeyedObjectPool",
    .waits = waits,
    .makes = makes,
    .insides = insides,
    .advice = advice,
    .find_part = find_key,
    .read = read_keyed_pool,
};
