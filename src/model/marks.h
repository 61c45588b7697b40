/* A set of objects, as a bit for each possible address. */
#pragma once

#include "base/output/progress.h"
#include "base/words.h"
#include "model/heap.h"

enum {
    GRANULE_SHIFT = 20,
    GRANULE_WORDS = 1 << (GRANULE_SHIFT - 3 - 6)
};

/* Only the parts of the heap that hold marked objects take memory. */
struct granule {
    uint64_t bits[GRANULE_WORDS];
    uint32_t marked_before[GRANULE_WORDS];
};

/* `from` is the number of the object that has it, or 0 for a root. */
struct traced_edge {
    uint64_t target;
    uint32_t from;
};

/*
 * Gets the edges of a trace in batches, one call at a time. The `first` ones have each led to a new object. The
 * recorder numbers those objects in a row, never with 0, and returns the first number. The roots come before all else,
 * in their order. Further edges to their objects are left out, and others may come twice.
 */
struct edge_recorder {
    uint32_t (*record)(struct edge_recorder *recorder, const struct traced_edge *first, size_t first_count,
                       const struct traced_edge *further, size_t further_count);
};

struct marks {
    uint64_t low, size;
    struct granule **granules;
    word_list used; /* Their numbers. */
    uint64_t count;
    struct edge_recorder *recorder; /* May be NULL. */
};

void marks_open(struct marks *marks, const struct heap *heap);
void marks_close(struct marks *marks);
/* Safe from any thread. Gives the one that is there, if another has just added it. */
struct granule *marks_add_granule(struct marks *marks, uint64_t number);

static inline bool marks_cover(const struct marks *marks, uint64_t address) {
    return address - marks->low < marks->size && address % 8 == 0;
}

static inline struct granule *marks_granule_at(const struct marks *marks, uint64_t offset) {
    return __atomic_load_n(&marks->granules[offset >> GRANULE_SHIFT], __ATOMIC_ACQUIRE);
}

static inline bool marks_have(const struct marks *marks, uint64_t address) {
    uint64_t offset = address - marks->low;
    const struct granule *granule = marks_cover(marks, address) ? marks_granule_at(marks, offset) : NULL;
    return granule &&
           __atomic_load_n(&granule->bits[offset / 8 / 64 % GRANULE_WORDS], __ATOMIC_RELAXED) >> offset / 8 % 64 & 1;
}

/* Marks a covered address from any thread, without counting it. False if it was marked already. */
static inline bool marks_claim(struct marks *marks, uint64_t address) {
    uint64_t offset = address - marks->low, bit = UINT64_C(1) << offset / 8 % 64;
    struct granule *granule = marks_granule_at(marks, offset);
    if (UNLIKELY(!granule))
        granule = marks_add_granule(marks, offset >> GRANULE_SHIFT);
    return !(__atomic_fetch_or(&granule->bits[offset / 8 / 64 % GRANULE_WORDS], bit, __ATOMIC_RELAXED) & bit);
}

/* The address must be covered and not marked yet. */
static inline void marks_add(struct marks *marks, uint64_t address) {
    uint64_t offset = address - marks->low;
    struct granule *granule = marks->granules[offset >> GRANULE_SHIFT];
    if (UNLIKELY(!granule))
        granule = marks_add_granule(marks, offset >> GRANULE_SHIFT);
    granule->bits[offset / 8 / 64 % GRANULE_WORDS] |= UINT64_C(1) << offset / 8 % 64;
    marks->count++;
}

/* Numbers the marked objects from 0 in the order of their addresses. They must be fewer than 2^32. */
void marks_number(struct marks *marks);

static inline uint32_t marks_number_of(const struct marks *marks, uint64_t address) {
    uint64_t offset = address - marks->low, word = offset / 8 / 64 % GRANULE_WORDS;
    const struct granule *granule = marks->granules[offset >> GRANULE_SHIFT];
    return granule->marked_before[word] +
           __builtin_popcountll(granule->bits[word] & ((UINT64_C(1) << offset / 8 % 64) - 1));
}

typedef __typeof__(heap_object_at) object_decoder;
typedef __typeof__(heap_next_edge) edge_decoder;

/* False if no object that could be marked is there. */
static inline ALWAYS_INLINE bool marks_read(const struct marks *marks, struct heap_cursor *cursor, uint64_t address,
                                            struct heap_object *out, object_decoder *object_at) {
    return marks_cover(marks, address) && object_at(cursor, address, out) &&
           out->size <= marks->low + marks->size - address;
}

/* Marks an object that a reference leads to, and reads it. False if it is marked already, or is no object, which is
 * counted. */
static inline ALWAYS_INLINE bool marks_visit(struct marks *marks, struct heap_cursor *cursor, uint64_t address,
                                             struct heap_object *out, object_decoder *object_at) {
    if (marks_have(marks, address))
        return false;
    if (UNLIKELY(!marks_read(marks, cursor, address, out, object_at))) {
        cursor->heap->broken_references++;
        return false;
    }
    marks_add(marks, address);
    return true;
}
