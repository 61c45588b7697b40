#include "hotspot/heap/trace.h"

#include "base/parallel.h"
#include "hotspot/heap/references.h"
#include "model/trace.h"

static void work(struct trace_worker *worker) {
    trace_work_with(worker, vm_heap_object_at, vm_heap_next_edge);
}

void marks_trace(struct marks *marks, struct heap *heap, const struct roots *roots, enum reach reach) {
    trace_run(marks, heap, roots, reach, work);
}

enum {
    BATCH = 256
};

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
            heap_prefetch_ahead(&walker->cursors[worker], address);
            count +=
                vm_heap_object_at(&walker->cursors[worker], address, &batch[count]) && batch[count].shape->is_loaded;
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
        warn_partial(heap_vm(heap)->warnings,
                     "%llu references lead to nothing that can be read; what lies behind them is left out",
                     (unsigned long long)heap->broken_references);
}
