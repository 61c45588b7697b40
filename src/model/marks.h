/* A set of objects, as a bit for each possible address, and tracing the reachable ones into it. */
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

struct marks {
    uint64_t low, size;
    struct granule **granules;
    word_list used; /* Their numbers. */
    uint64_t count;
};

void marks_open(struct marks *marks, const struct heap *heap);
void marks_close(struct marks *marks);
struct granule *marks_add_granule(struct marks *marks, uint64_t number);

static inline bool marks_cover(const struct marks *marks, uint64_t address) {
    return address - marks->low < marks->size && address % 8 == 0;
}

static inline bool marks_have(const struct marks *marks, uint64_t address) {
    uint64_t offset = address - marks->low;
    const struct granule *granule = marks_cover(marks, address) ? marks->granules[offset >> GRANULE_SHIFT] : NULL;
    return granule && granule->bits[offset / 8 / 64 % GRANULE_WORDS] >> offset / 8 % 64 & 1;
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

/* Marks an object that a reference leads to, and reads it. False if it is marked already, or is no object, which is
 * counted. */
static inline ALWAYS_INLINE bool marks_visit(struct marks *marks, struct heap_cursor *cursor, uint64_t address,
                                             struct heap_object *out, object_decoder *object_at) {
    if (marks_have(marks, address))
        return false;
    if (UNLIKELY(!marks_cover(marks, address) || !object_at(cursor, address, out) ||
                 out->size > marks->low + marks->size - address)) {
        cursor->heap->broken_references++;
        return false;
    }
    marks_add(marks, address);
    return true;
}

struct unfinished_object {
    struct heap_object object;
    uint32_t position;
};

/*
 * The body of a heap's `trace`, to be compiled with its own two functions. A large array is taken an element at a time,
 * so that the stack stays as small as the graph is deep.
 */
static inline ALWAYS_INLINE void marks_trace_with(struct marks *marks, struct heap *heap, const struct roots *roots,
                                                  enum reach reach, object_decoder *object_at,
                                                  edge_decoder *next_edge) {
    struct heap_cursor cursor = {.heap = heap};
    VECTOR(struct unfinished_object) stack = {0};
    progress_begin("Tracing from the roots", 0);
    VECTOR_EACH (root, &roots->all) {
        struct unfinished_object current = {0}, child = {0};
        struct edge edge;
        for (bool is_open = marks_visit(marks, &cursor, root->object, &current.object, object_at); is_open;) {
            if (!next_edge(&cursor, &current.object, reach, &current.position, &edge)) {
                is_open = stack.count;
                current = is_open ? stack.items[--stack.count] : current;
            } else if (marks_visit(marks, &cursor, edge.target, &child.object, object_at) &&
                       !heap_is_leaf(&child.object)) {
                if (heap_may_have_edges_left(&current.object, current.position))
                    VECTOR_PUSH(&stack, current);
                current = child;
            }
        }
    }
    progress_end();
    VECTOR_FREE(&stack);
    heap_cursor_free(&cursor);
}
