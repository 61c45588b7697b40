/* The pages that a capture lacks. They are noted by their place in the file, which several mappings may share. */
#include "base/words.h"
#include "target/capture/plan.h"

void capture_add_gap(gap_list *gaps, uint64_t start, uint64_t end, enum gap_reason reason) {
    struct capture_gap *last = gaps->count ? VECTOR_LAST(gaps) : NULL;
    if (last && last->end == start && last->reason == reason)
        last->end = end;
    else if (start < end)
        VECTOR_PUSH(gaps, {start, end, reason});
}

static void sort_and_join(gap_list *gaps) {
    VECTOR_SORT(gaps, words_compare_first);
    gap_list joined = {0};
    uint64_t covered = 0;
    VECTOR_EACH (gap, gaps) {
        capture_add_gap(&joined, MAX_OF(gap->start, covered), MAX_OF(gap->end, covered), gap->reason);
        covered = MAX_OF(gap->end, covered);
    }
    VECTOR_FREE(gaps);
    *gaps = joined;
}

/* The index of the first gap that ends after the offset. */
static size_t first_gap_after(const gap_list *gaps, uint64_t offset) {
    const struct capture_gap *before = VECTOR_FLOOR(gaps, offset);
    return before ? (size_t)(before - gaps->items) + (before->end <= offset) : 0;
}

void capture_locate_gaps(struct capture *capture, gap_list *out) {
    gap_list *gaps = &capture->gaps;
    sort_and_join(gaps);
    VECTOR_EACH (segment, &capture->segments) {
        uint64_t start = segment->offset, end = start + (segment->mapping.end - segment->mapping.start);
        uint64_t to_address = segment->mapping.start - start;
        for (size_t i = first_gap_after(gaps, start); start && i < gaps->count && gaps->items[i].start < end; i++)
            VECTOR_PUSH(out, {MAX_OF(gaps->items[i].start, start) + to_address,
                              MIN_OF(gaps->items[i].end, end) + to_address, gaps->items[i].reason});
    }
}

bool capture_has_lost(const struct capture *capture, uint64_t start, uint64_t end) {
    const gap_list *gaps = &capture->gaps;
    for (size_t i = first_gap_after(gaps, start); i < gaps->count && gaps->items[i].start < end; i++) {
        if (gaps->items[i].reason != GAP_UNUSED)
            return true;
    }
    return false;
}
