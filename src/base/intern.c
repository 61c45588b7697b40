#include "base/intern.h"

#include <string.h>

struct interned *intern(struct interner *interner, struct arena *arena, const void *bytes, size_t size) {
    uint64_t hash = hash_bytes(bytes, size);
    struct interned *first = map_get(&interner->by_hash, hash);
    for (struct interned *entry = first; entry; entry = entry->same_hash) {
        if (entry->size == size && (!size || memcmp(entry->bytes, bytes, size) == 0))
            return entry;
    }
    struct interned *entry = arena_allocate(arena, 1, sizeof *entry + size + 1);
    entry->same_hash = first;
    entry->size = size;
    if (size)
        memcpy(entry->bytes, bytes, size);
    map_put(&interner->by_hash, hash, entry);
    return entry;
}

void interner_free(struct interner *interner) {
    map_free(&interner->by_hash);
}
