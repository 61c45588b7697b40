#include "hotspot/heap/walk.h"

#include "base/output/progress.h"
#include "base/parallel.h"
#include "hotspot/heap/walk_watch.h"
#include "hotspot/threads/platform_thread.h"

enum {
    BATCH = 256,
    LIVE_WINDOW = 256 * 1024,
    OBJECTS_TO_RESYNCHRONIZE = 4,
    FREE_CHUNK_BYTES = 24
};

/* A thread's allocation buffer. From its top to its end there are no objects yet. */
struct buffer_in_use {
    uint64_t start, top, end;
    bool is_allocating; /* Its thread was running, so the last object may not have its header yet. */
};

struct walker {
    struct heap *heap;
    heap_visitor *visit;
    void *context;
    VECTOR(struct buffer_in_use) buffers;
    heap_range_list ranges;
    _Atomic uint64_t bytes_not_understood;
    _Atomic bool met_unloaded_classes;
    struct heap_cursor cursors[MOST_WORKERS];
};

static bool is_spoiled(const struct walker *walker) {
    return heap_record(walker->heap)->watch && heap_record(walker->heap)->watch->is_spoiled;
}

static void list_buffers(struct walker *walker) {
    struct vm *vm = heap_vm(walker->heap);
    uint64_t reserve = ALIGN_UP(unexported_tlab_reserve(vm), heap_record(walker->heap)->alignment);
    platform_thread_list threads = {0};
    platform_threads_list(vm, &threads);
    VECTOR_EACH (thread, &threads) {
        uint64_t tlab = thread->address + vm_offset(vm, VM_THREAD_TLAB);
        struct buffer_in_use buffer = {vm_get(vm, tlab, VM_TLAB_START), vm_get(vm, tlab, VM_TLAB_TOP),
                                       unexported_tlab_end(vm, tlab) + reserve, platform_thread_is_running(vm, thread)};
        if (buffer.start && buffer.start <= buffer.top && buffer.top <= buffer.end)
            VECTOR_PUSH(&walker->buffers, buffer);
    }
    VECTOR_FREE(&threads);
    VECTOR_SORT(&walker->buffers, words_compare_first);
}

/* An object too large for its region takes the following ones whole. */
static uint64_t list_ranges(struct walker *walker) {
    struct heap_cursor *cursor = &walker->cursors[0];
    uint64_t covered = 0, previous_end = 0, total = 0;
    VECTOR_EACH (range, &heap_record(walker->heap)->ranges) {
        struct heap_range kept = *range;
        struct heap_object first;
        if (range->start && (range->start < covered || range->end == range->start))
            continue;
        if (!range->start || range->end < range->start || range->start < walker->heap->low ||
            range->end > walker->heap->high || range->start < previous_end) {
            warn_partial(heap_vm(walker->heap)->warnings,
                         "the bounds of a part of the heap make no sense, so it is left out");
            continue;
        }
        if (range->region_size && range->end - range->start >= range->region_size / 2 &&
            vm_heap_object_at(cursor, range->start, &first) && first.size > range->region_size &&
            first.size <= walker->heap->high - range->start) {
            const struct heap_range *last =
                VECTOR_FLOOR(&heap_record(walker->heap)->ranges, range->start + first.size - 1);
            if (last->end >= range->start + first.size)
                kept = (struct heap_range){.start = range->start, .end = covered = range->start + first.size};
        }
        previous_end = kept.end;
        total += kept.end - kept.start;
        VECTOR_PUSH(&walker->ranges, kept);
    }
    return total;
}

/* CMS marks a free chunk in its first word, or without compressed oops in its second. */
static uint64_t free_chunk_size(struct heap_cursor *cursor, uint64_t address) {
    uint64_t first = heap_number(cursor, address, 8);
    if (!heap_vm(cursor->heap)->runtime.oops.is_on)
        return heap_number(cursor, address + 8, 8) & 1 ? first * 8 : 0;
    return (first & CMS_FREE_CHUNK_MASK) == CMS_FREE_CHUNK_MARK ? (first >> CMS_FREE_SIZE_SHIFT) * 8 : 0;
}

/* The size of the block at the address, or 0 if there is none that ends by the limit. A free block has no shape. */
static inline uint64_t read_block(struct heap_cursor *cursor, const struct heap_range *range, uint64_t address,
                                  uint64_t limit, struct heap_object *out) {
    uint64_t size = UNLIKELY(range->has_free_chunks) ? free_chunk_size(cursor, address) : 0;
    out->shape = NULL;
    heap_prefetch_ahead(cursor, address);
    if (!size && vm_heap_object_at(cursor, address, out))
        size = UNLIKELY(range->has_free_chunks)
                   ? MAX_OF(out->size, ALIGN_UP(FREE_CHUNK_BYTES, heap_record(cursor->heap)->alignment))
                   : out->size;
    return size <= limit - address ? size : 0;
}

/* The next address from which a few objects in a row make sense. */
static uint64_t resynchronize(struct heap_cursor *cursor, const struct heap_range *range, uint64_t address,
                              uint64_t limit) {
    while ((address += heap_record(cursor->heap)->alignment) < limit) {
        if (!heap_bytes(cursor, address, 8)) {
            uint64_t next = target_next_present(heap_vm(cursor->heap)->target, ALIGN_UP(address + 1, PAGE_BYTES));
            address = MIN_OF(next, limit) - heap_record(cursor->heap)->alignment;
            continue;
        }
        struct heap_object object;
        uint64_t next = address, size;
        int count = 0;
        while (count < OBJECTS_TO_RESYNCHRONIZE && next < limit &&
               (size = read_block(cursor, range, next, limit, &object)))
            next += size, count++;
        if (count == OBJECTS_TO_RESYNCHRONIZE || next == limit)
            return address;
    }
    return limit;
}

/* During a collection an object that has been copied stands in both places. */
static bool has_been_copied(struct heap_cursor *cursor, const struct heap_range *range,
                            const struct heap_object *object) {
    uint64_t mark = heap_number(cursor, object->address, 8), copy = mark & ~(uint64_t)7;
    const struct heap_range *there = VECTOR_FLOOR(&heap_record(cursor->heap)->ranges, copy);
    struct heap_object other;
    return (mark & MARK_LOCK_BITS) == MARK_FORWARDED && there && there->start != range->start && copy < there->end &&
           (heap_number(cursor, copy, 8) & MARK_LOCK_BITS) != MARK_FORWARDED &&
           vm_heap_object_at(cursor, copy, &other) && other.shape == object->shape;
}

/* Walks up to the limit. `may_end_unfinished` forgives a last object without a header. */
static void walk_stretch(struct walker *walker, size_t worker, const struct heap_range *range, uint64_t address,
                         uint64_t limit, bool may_end_unfinished) {
    struct heap_cursor *cursor = &walker->cursors[worker];
    bool is_collecting = heap_vm(walker->heap)->snapshot.is_collecting;
    struct heap_object batch[BATCH];
    while (address < limit && !is_spoiled(walker)) {
        uint64_t batch_start = address, size = 1;
        size_t count = 0;
        while (count < BATCH && address < limit && (size = read_block(cursor, range, address, limit, &batch[count]))) {
            count += batch[count].shape && batch[count].shape->is_loaded &&
                     !(is_collecting && has_been_copied(cursor, range, &batch[count]));
            address += size;
        }
        walker->visit(walker->context, worker, cursor, batch, count);
        if (!size) {
            uint64_t next = resynchronize(cursor, range, address, limit);
            if (next < limit || !may_end_unfinished) {
                walker->bytes_not_understood += next - address;
                walker->met_unloaded_classes |= range->may_hold_unloaded && heap_bytes(cursor, address, 8);
            }
            address = next;
        }
        progress_advance(address - batch_start);
    }
}

/* Visits the objects that the range's bitmap marks. */
static void walk_marked(struct walker *walker, size_t worker, const struct heap_range *range, uint64_t limit) {
    struct heap *heap = walker->heap;
    struct heap_cursor bits = {.heap = heap};
    struct heap_object batch[BATCH];
    size_t count = 0;
    bool has_marks = false;
    for (uint64_t address = range->start; address < limit; address += 64 * heap_record(heap)->alignment) {
        const uint8_t *bytes =
            heap_bytes(&bits, range->mark_bitmap + (address - heap->low) / heap_record(heap)->alignment / 8, 8);
        uint64_t word = 0;
        if (!bytes) {
            walker->bytes_not_understood += limit - address;
            walker->visit(walker->context, worker, &walker->cursors[worker], batch, count);
            break;
        }
        memcpy(&word, bytes, 8);
        has_marks |= word != 0;
        for (uint64_t object; word && (object = address + __builtin_ctzll(word) * heap_record(heap)->alignment) < limit;
             word &= word - 1) {
            if (read_block(&walker->cursors[worker], range, object, range->end, &batch[count]))
                count += batch[count].shape && batch[count].shape->is_loaded;
            else
                walker->bytes_not_understood += heap_record(heap)->alignment;
        }
        if (count > BATCH - 64 || address + 64 * heap_record(heap)->alignment >= limit) {
            walker->visit(walker->context, worker, &walker->cursors[worker], batch, count);
            count = 0;
        }
    }
    /* Marking frees an old region that is all dead, so this one was not read right. */
    walker->met_unloaded_classes |= !has_marks && range->may_hold_unloaded && limit == range->end;
    progress_advance(limit - range->start);
    heap_cursor_free(&bits);
}

static void walk_range(void *context, size_t worker, size_t number) {
    struct walker *walker = context;
    const struct heap_range *range = &walker->ranges.items[number];
    uint64_t address = range->start;
    walker->cursors[worker].window = LIVE_WINDOW;
    if (range->marked_end > address && !is_spoiled(walker)) {
        address = MIN_OF(range->marked_end, range->end);
        walk_marked(walker, worker, range, address);
    }
    size_t next =
        words_count_at_most(walker->buffers.items, walker->buffers.count, sizeof *walker->buffers.items, address - 1);
    for (; next < walker->buffers.count && walker->buffers.items[next].start < range->end; next++) {
        const struct buffer_in_use *buffer = &walker->buffers.items[next];
        if (buffer->start < address || buffer->top > range->end)
            continue;
        walk_stretch(walker, worker, range, address, buffer->start, false);
        walk_stretch(walker, worker, range, buffer->start, buffer->top, buffer->is_allocating);
        address = buffer->end;
    }
    walk_stretch(walker, worker, range, address, range->end, false);
    if (heap_record(walker->heap)->watch)
        walk_watch_pass(heap_record(walker->heap)->watch, number);
}

/* A collector's records that are all zeros describe an empty heap. But one object at least is known to exist. */
static void check_ranges(const struct walker *walker) {
    struct vm *vm = heap_vm(walker->heap);
    uint64_t known = vm_get_object(vm, vm->runtime.object_klass, VM_KLASS_JAVA_MIRROR);
    const struct heap_range *range = VECTOR_FLOOR(&walker->ranges, known);
    if (known && !vm->snapshot.is_collecting && (!range || known >= range->end))
        warn_partial(vm->warnings, "the collector's records of the heap are damaged, so all or part of it is left out");
}

struct walk_outcome heap_walk(struct heap *heap, const char *progress_label, heap_visitor *visit, void *context) {
    struct walker walker = {.heap = heap, .visit = visit, .context = context};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        walker.cursors[i].heap = heap;
    struct walk_watch *watch = heap_record(heap)->watch;
    /* Read after the ranges, a buffer within them is either still in use or filled up. */
    if (watch)
        target_forget_memory(heap_vm(heap)->target);
    list_buffers(&walker);
    progress_begin(progress_label, list_ranges(&walker));
    check_ranges(&walker);
    if (watch)
        walk_watch_begin(watch, &walker.ranges);
    parallel_for(heap->workers, walker.ranges.count, walk_range, &walker);
    if (watch)
        walk_watch_end(watch);
    progress_end();
    for (size_t i = 0; i < MOST_WORKERS; i++)
        heap_cursor_free(&walker.cursors[i]);
    VECTOR_FREE(&walker.buffers);
    VECTOR_FREE(&walker.ranges);
    return (struct walk_outcome){walker.bytes_not_understood,
                                 walker.met_unloaded_classes && !heap_vm(heap)->snapshot.is_collecting};
}
