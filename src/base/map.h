/* A hash table from 64-bit keys to non-NULL pointers. A zeroed struct is an empty map. Not thread safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    void *value;
};

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity; /* A power of two. */
};

static inline uint64_t hash_word(uint64_t word) {
    word *= 0x9e3779b97f4a7c15;
    return word ^ (word >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t size);

static inline void *map_get(const struct map *map, uint64_t key) {
    if (!map->capacity)
        return NULL;
    for (size_t slot = hash_word(key);; slot++) {
        const struct map_entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry->value;
    }
}

void map_put(struct map *map, uint64_t key, void *value);
/* Returns what the key had, or NULL. */
void *map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

/* Declares `entry` as each entry in turn. The map must not change meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses): `entry` is a declared name
#define MAP_EACH(entry, map)                                                                                           \
    for (struct map_entry *entry = (map)->entries; entry && entry < (map)->entries + (map)->capacity; entry++)         \
        if (entry->value)
// NOLINTEND(bugprone-macro-parentheses)
