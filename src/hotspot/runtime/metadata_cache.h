/*
 * Classes, methods, locations and code that earlier readings have decoded. The JVM may since have unloaded, redefined
 * or freed any of them, and put another at its address. So nothing is used from here as it is: a reader takes a record
 * out, checks it against the target, and puts it or its successor into the snapshot's table, which gives it back when
 * the reading is over. A record that readings can see is never changed to describe something else.
 *
 * Records are freed a generation at a time: when the cache has started a new one, and no snapshot holds the old.
 */
#pragma once

#include "base/map.h"
#include "base/shared_arena.h"

enum record_kind {
    RECORD_KLASS,    /* To a struct klass_record, by the address of the Klass. */
    RECORD_METHOD,   /* To a struct method_record, by that of the Method. */
    RECORD_LOCATION, /* To a struct location_record, by that of a bytecode, a stub or a native instruction. */
    RECORD_BLOB,     /* To a struct blob, by its start. */
    RECORD_SITE,     /* To a struct code_site, by its pc. */
    RECORD_KINDS
};

struct metadata_cache {
    struct shared_arena *memory; /* Of this generation. */
    struct map unchecked[RECORD_KINDS];
    size_t made;      /* Records in the arena, stale ones too. */
    size_t most_used; /* By one reading. */
    uint32_t location_count;
};

/* Drops every record, and starts a generation whose arena holds `runtime`. It takes a zeroed cache too. */
void metadata_cache_renew(struct metadata_cache *cache, struct shared_arena *runtime);
void metadata_cache_close(struct metadata_cache *cache);

/* The caller must check it. NULL if there is none. */
static inline void *metadata_cache_take(struct metadata_cache *cache, enum record_kind kind, uint64_t key) {
    return cache->unchecked[kind].count ? map_remove(&cache->unchecked[kind], key) : NULL;
}

/* A copy that lives as long as this generation. */
void *metadata_cache_copy(struct metadata_cache *cache, const void *record, size_t size);
/* Takes over the records of a reading's table, and frees that. */
void metadata_cache_take_back(struct metadata_cache *cache, enum record_kind kind, struct map *table);
/* After a reading that has used so many records: starts a new generation if most are stale or no longer asked for. */
void metadata_cache_end_reading(struct metadata_cache *cache, size_t used);
