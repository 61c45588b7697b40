/* Which pages to read from a mapping that has no file, or none that can be opened. */
#include "base/words.h"
#include "target/capture/plan.h"

enum {
    /* Deleted files that cannot be opened are read through their mappings, holes and all, up to this much. */
    MOST_FETCHED_BYTES = 256 << 20
};

static const struct capture_heap *find_heap(struct capture *capture) {
    if (!capture->knows_heap && capture->finder.find) {
        capture->finder.find(capture->finder.context, &capture->heap);
        VECTOR_SORT(&capture->heap.used, words_compare_first);
    }
    capture->knows_heap = true;
    return &capture->heap;
}

bool capture_is_in_heap(struct capture *capture, const struct mapping *mapping) {
    const struct capture_heap *heap = find_heap(capture);
    return mapping->start < heap->end && heap->start < mapping->end;
}

static void add_whole_segment(piece_list *list, struct segment *segment, enum piece_source source) {
    pieces_add(list, piece_of_memory(segment, source, segment->mapping.start, segment->mapping.end));
}

static void add_resident(struct capture *capture, struct segment *segment, uint64_t start, uint64_t end,
                         enum gap_reason reason) {
    struct piece piece = piece_of_memory(segment, FROM_RESIDENT_MEMORY, start, end);
    piece.gap_reason = reason;
    pieces_add(&capture->changing, piece);
}

/* The used parts of a heap exist already, in memory, in swap or on a disk, so reading them allocates nothing new. */
static void plan_unopened_heap(struct capture *capture, struct segment *segment) {
    uint64_t next = segment->mapping.start;
    VECTOR_EACH (used, &capture->heap.used) {
        uint64_t start = MAX_OF(ALIGN_DOWN(used->start, PAGE_BYTES), next);
        uint64_t end = MIN_OF(ALIGN_UP(used->end, PAGE_BYTES), segment->mapping.end);
        if (start >= end)
            continue;
        add_resident(capture, segment, next, start, GAP_UNUSED);
        pieces_add(&capture->changing, piece_of_memory(segment, FROM_MEMORY, start, end));
        next = end;
    }
    add_resident(capture, segment, next, segment->mapping.end, GAP_UNUSED);
}

/* A page that is not mapped may be a hole, or may have been evicted. Reading a hole in shared memory allocates it. */
static enum piece_source choose_shared_source(struct capture *capture, const struct segment *segment) {
    if (!mapping_is_deleted(&segment->mapping) && *segment->mapping.path == '/')
        return FROM_MEMORY;
    if (capture->fetched_bytes + segment_size(segment) > MOST_FETCHED_BYTES ||
        !backing_is_on_disk(capture, segment->backing))
        return FROM_RESIDENT_MEMORY;
    capture->fetched_bytes += segment_size(segment);
    return FROM_MEMORY;
}

void capture_plan_from_memory(struct capture *capture, struct segment *segment) {
    if (segment->is_filled_on_demand)
        add_resident(capture, segment, segment->mapping.start, segment->mapping.end, GAP_UNREADABLE);
    else if (segment->backing && segment->backing->is_heap)
        plan_unopened_heap(capture, segment);
    else if (segment->mapping.is_shared)
        add_whole_segment(&capture->changing, segment, choose_shared_source(capture, segment));
    else if (segment->backing || string_equals(segment->mapping.path, "[vdso]"))
        add_whole_segment(&capture->changing, segment, FROM_MEMORY);
    else
        add_whole_segment(&capture->changing, segment, FROM_TOUCHED_MEMORY);
}
