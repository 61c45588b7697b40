#include "hotspot/heap/walk_watch.h"

#include "base/clock.h"
#include "base/words.h"
#include "hotspot/runtime/calm.h"
#include "hotspot/runtime/settings.h"
#include "hotspot/runtime/vm_lock.h"

static const double COLLECTION_SECONDS = 3.0;

static bool has_counters(const struct walk_watch *watch) {
    return watch->full_counter && watch->safepoint_counter && watch->time_counter;
}

/* Each is counted at its start, before any object moves. A safepoint's time is added at its end. */
static struct collection_counts read_counts(const struct walk_watch *watch) {
    struct vm *vm = watch->vm;
    target_forget_memory(vm->target);
    struct collection_counts counts = {.all = vm_get(vm, collected_heap(vm), VM_HEAP_TOTAL_COLLECTIONS)};
    if (has_counters(watch)) {
        counts.full = vm_word(vm, watch->full_counter);
        counts.safepoints = vm_word(vm, watch->safepoint_counter);
        counts.safepoint_time = vm_word(vm, watch->time_counter);
    }
    return counts;
}

void walk_watch_open(struct walk_watch *watch, struct vm *vm) {
    *watch = (struct walk_watch){.vm = vm,
                                 .full_counter = vm_find_counter(vm, "sun.gc.collector.1.invocations"),
                                 .safepoint_counter = vm_find_counter(vm, "sun.rt.safepoints"),
                                 .time_counter = vm_find_counter(vm, "sun.rt.safepointTime")};
    watch->seen = read_counts(watch);
}

static void spoil(struct walk_watch *watch, const char *why) {
    vm_doubt(watch->vm, NEEDS_RETRY, why);
    watch->is_spoiled = true;
}

static int compare_ages(const void *a, const void *b) {
    const struct heap_range *first = a, *second = b;
    return first->is_old != second->is_old ? first->is_old - second->is_old : COMPARE(first->start, second->start);
}

void walk_watch_begin(struct walk_watch *watch, heap_range_list *ranges) {
    VECTOR_SORT(ranges, compare_ages);
    watch->ranges = ranges;
    watch->is_settled = memory_allocate(ranges->count, sizeof *watch->is_settled);
    VECTOR_EACH (range, ranges)
        watch->has_regions |= range->region_size != 0;
}

/* One pause can free an old region, but only a later one can make it old again. */
static bool are_regions_intact(const struct walk_watch *watch) {
    heap_range_list present = {0};
    bool are_intact = true;
    watch->vm->runtime.collector->list_ranges(watch->vm, &present);
    VECTOR_SORT(&present, words_compare_first);
    for (size_t i = 0; i < watch->ranges->count && are_intact; i++) {
        const struct heap_range *was = &watch->ranges->items[i], *is = VECTOR_FLOOR(&present, was->end - 1);
        are_intact = watch->is_settled[i] ||
                     (is && is->end >= was->end && is->is_old == was->is_old &&
                      (!was->marked_end || (is->marked_end == was->marked_end && is->mark_bitmap == was->mark_bitmap)));
    }
    VECTOR_FREE(&present);
    return are_intact;
}

static bool can_outlast_collections(const struct walk_watch *watch, struct collection_counts now) {
    for (size_t i = 0; i < watch->ranges->count; i++) {
        if (!watch->ranges->items[i].is_old && !watch->is_settled[i])
            return false;
    }
    return has_counters(watch) && now.full == watch->seen.full &&
           (!watch->has_regions || (now.all == watch->seen.all + 1 && now.safepoints <= watch->seen.safepoints + 1));
}

/* G1 also frees regions in pauses that count as no collection. */
static void check(struct walk_watch *watch, bool must_look) {
    struct collection_counts now = read_counts(watch);
    must_look |= now.safepoints != watch->seen.safepoints || now.safepoint_time != watch->seen.safepoint_time;
    if (now.all == watch->seen.all && !(watch->has_regions && must_look))
        return;
    if (!vm_await_end_of_collection(watch->vm, clock_seconds() + COLLECTION_SECONDS)) {
        spoil(watch, "a collection does not end");
        return;
    }
    now = read_counts(watch);
    if (now.all != watch->seen.all && !can_outlast_collections(watch, now))
        spoil(watch, "a collection has overtaken the walk");
    else if (watch->has_regions &&
             (!are_regions_intact(watch) || calm_is_collecting(watch->vm) || read_counts(watch).all != now.all))
        spoil(watch, "a region was collected before it was walked");
    watch->seen = now;
}

void walk_watch_pass(struct walk_watch *watch, size_t range) {
    vm_lock();
    if (!watch->is_spoiled)
        check(watch, false);
    watch->is_settled[range] = has_counters(watch);
    vm_unlock();
}

void walk_watch_end(struct walk_watch *watch) {
    if (!watch->is_spoiled && !has_counters(watch))
        check(watch, true);
    free(watch->is_settled);
    watch->is_settled = NULL;
}
