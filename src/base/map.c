#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t hash = size;
    for (; size >= 8; size -= 8, next += 8) {
        uint64_t word;
        memcpy(&word, next, 8);
        hash = hash_word(hash ^ word);
    }
    uint64_t tail = 0;
    if (size)
        memcpy(&tail, next, size);
    return hash_word(hash ^ tail);
}

static struct map_entry *find_slot(const struct map *map, uint64_t key) {
    for (size_t slot = hash_word(key);; slot++) {
        struct map_entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

static void grow(struct map *map) {
    struct map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.entries = memory_allocate(larger.capacity, sizeof *larger.entries);
    MAP_EACH (entry, map)
        *find_slot(&larger, entry->key) = *entry;
    free(map->entries);
    *map = larger;
}

void map_put(struct map *map, uint64_t key, void *value) {
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_entry *entry = find_slot(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

void *map_remove(struct map *map, uint64_t key) {
    void *value = map_get(map, key);
    if (!value)
        return NULL;
    size_t mask = map->capacity - 1;
    size_t hole = find_slot(map, key) - map->entries;
    /* Close the hole, so that no probe sequence is cut short. */
    for (size_t slot = (hole + 1) & mask; map->entries[slot].value; slot = (slot + 1) & mask) {
        size_t home = hash_word(map->entries[slot].key) & mask;
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            map->entries[hole] = map->entries[slot];
            hole = slot;
        }
    }
    map->entries[hole].value = NULL;
    map->count--;
    return value;
}

void map_free(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}
