#include "hotspot/runtime/metadata_cache.h"

#include "base/log.h"

enum {
    SPARE_RECORDS = 4096 /* Readings of a small JVM differ by more than their size, and so few take little room. */
};

void metadata_cache_close(struct metadata_cache *cache) {
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        map_free(&cache->unchecked[kind]);
    shared_arena_release(&cache->memory);
}

void metadata_cache_renew(struct metadata_cache *cache, struct shared_arena *runtime) {
    struct shared_arena *memory = shared_arena_new(runtime);
    metadata_cache_close(cache);
    *cache = (struct metadata_cache){.memory = memory};
}

void *metadata_cache_copy(struct metadata_cache *cache, const void *record, size_t size) {
    cache->made++;
    return arena_copy(&cache->memory->arena, record, size);
}

void metadata_cache_take_back(struct metadata_cache *cache, enum record_kind kind, struct map *table) {
    /* The larger table stays. No key is in both, since a reader takes out what it replaces. */
    struct map *unchecked = &cache->unchecked[kind];
    bool is_larger = table->capacity > unchecked->capacity;
    struct map smaller = is_larger ? *unchecked : *table;
    if (is_larger)
        *unchecked = *table;
    MAP_EACH (entry, &smaller)
        map_put(unchecked, entry->key, entry->value);
    map_free(&smaller);
    *table = (struct map){0};
}

/* A record that nothing asks for is never checked, so it cannot be known to be stale. Only the numbers tell. */
void metadata_cache_end_reading(struct metadata_cache *cache, size_t used) {
    cache->most_used = MAX_OF(cache->most_used, used);
    if (cache->made <= 2 * cache->most_used + SPARE_RECORDS)
        return;
    LOG("a new generation of metadata: the old has %zu records, of which a reading used at most %zu", cache->made,
        cache->most_used);
    metadata_cache_renew(cache, cache->memory->parent);
}
