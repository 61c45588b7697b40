#include "hotspot/heap/marks.h"

#include "base/parallel.h"
#include "base/progress.h"

enum {
    BATCH = 256
};

static const uint64_t LARGEST_HEAP = UINT64_C(1) << 45;

void marks_open(struct marks *marks, const struct heap *heap) {
    *marks = (struct marks){.low = heap->low,
                            .size = heap->high > heap->low ? MIN_OF(heap->high - heap->low, LARGEST_HEAP) : 0};
    marks->granules = memory_allocate((marks->size >> GRANULE_SHIFT) + 1, sizeof *marks->granules);
}

void marks_close(struct marks *marks) {
    VECTOR_EACH (number, &marks->used)
        free(marks->granules[*number]);
    free(marks->granules);
    VECTOR_FREE(&marks->used);
    *marks = (struct marks){0};
}

struct granule *marks_add_granule(struct marks *marks, uint64_t number) {
    VECTOR_PUSH(&marks->used, number);
    return marks->granules[number] = memory_allocate(1, sizeof(struct granule));
}

void marks_number(struct marks *marks) {
    uint32_t count = 0;
    words_make_set(&marks->used);
    VECTOR_EACH (number, &marks->used) {
        struct granule *granule = marks->granules[*number];
        for (size_t word = 0; word < GRANULE_WORDS; word++) {
            granule->marked_before[word] = count;
            count += __builtin_popcountll(granule->bits[word]);
        }
    }
}

struct unfinished {
    struct heap_object object;
    uint32_t position;
};

/* A large array is taken an element at a time, so that the stack stays as small as the graph is deep. */
void marks_trace(struct marks *marks, struct heap *heap, const struct roots *roots, enum reach reach) {
    struct heap_cursor cursor = {.heap = heap};
    VECTOR(struct unfinished) stack = {0};
    progress_begin("Tracing from the roots", 0);
    VECTOR_EACH (root, &roots->all) {
        struct unfinished current = {0}, child = {0};
        struct edge edge;
        for (bool is_open = marks_visit(marks, &cursor, root->object, &current.object); is_open;) {
            if (!heap_next_edge(&cursor, &current.object, reach, &current.position, &edge)) {
                is_open = stack.count;
                current = is_open ? stack.items[--stack.count] : current;
            } else if (marks_visit(marks, &cursor, edge.target, &child.object) && !heap_is_leaf(&child.object)) {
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

struct walker {
    const struct marks *marks;
    heap_visitor *visit;
    void *context;
    struct heap_cursor cursors[MOST_WORKERS];
};

static void walk_granule(void *context, size_t worker, size_t index) {
    struct walker *walker = context;
    uint64_t number = walker->marks->used.items[index];
    const struct granule *granule = walker->marks->granules[number];
    struct heap_object batch[BATCH];
    size_t count = 0;
    for (size_t word = 0; word < GRANULE_WORDS; word++) {
        for (uint64_t bits = granule->bits[word]; bits; bits &= bits - 1) {
            uint64_t address = walker->marks->low + (number << GRANULE_SHIFT) + 8 * (64 * word + __builtin_ctzll(bits));
            heap_prefetch(&walker->cursors[worker], address);
            count += heap_object_at(&walker->cursors[worker], address, &batch[count]) && batch[count].shape->is_loaded;
        }
        if (count > BATCH - 64 || word == GRANULE_WORDS - 1) {
            walker->visit(walker->context, worker, &walker->cursors[worker], batch, count);
            count = 0;
        }
    }
    progress_advance(1);
}

void marks_walk(struct marks *marks, struct heap *heap, const char *progress_label, heap_visitor *visit,
                void *context) {
    struct walker walker = {.marks = marks, .visit = visit, .context = context};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        walker.cursors[i].heap = heap;
    words_make_set(&marks->used);
    progress_begin(progress_label, marks->used.count);
    parallel_for(heap->workers, marks->used.count, walk_granule, &walker);
    progress_end();
    for (size_t i = 0; i < MOST_WORKERS; i++)
        heap_cursor_free(&walker.cursors[i]);
}

void heap_warn_if_broken(const struct heap *heap) {
    if (heap->broken_references)
        warn_partial(heap->vm->warnings,
                     "%llu references lead to nothing that can be read; what lies behind them is left out",
                     (unsigned long long)heap->broken_references);
}
