#include "evidence/heap.h"

#include "base/log.h"
#include "evidence/copy.h"
#include "evidence/private.h"
#include "hotspot/heap/census.h"

#include <unistd.h>

enum {
    MOST_PAUSES = 5
};

static struct heap *open_paused(struct evidence *evidence, struct heap_options options) {
    struct heap *heap = vm_heap_open(evidence->vm, options);
    heap->jvm = &evidence->facts;
    return heap;
}

struct error *evidence_open_heap(struct evidence *evidence, struct heap_options options, struct heap **out) {
    *out = NULL;
    TRY(evidence_use_copy(evidence));
    TRY(evidence_pause(evidence));
    *out = open_paused(evidence, options);
    return NULL;
}

struct walk_in_place {
    struct evidence *evidence;
    heap_survey *survey;
    void *context;
    int pauses_left;
    bool is_walkable, is_done;
};

/* A thread caught in the middle of allocating spoils the walk, which is then simply done again. */
static struct error *walk_paused(void *context, UNUSED struct vm *vm) {
    struct walk_in_place *walk = context;
    struct heap *heap = open_paused(walk->evidence, (struct heap_options){0});
    walk->is_walkable = walk->survey(walk->context, heap);
    walk->is_done = walk->is_walkable && (!heap->bytes_not_understood || heap->is_collecting || !--walk->pauses_left);
    struct error *error = walk->is_done ? heap_conclude(heap) : NULL;
    heap_close(heap);
    return error;
}

struct error *evidence_survey_heap(struct evidence *evidence, bool only_live, heap_survey *survey, void *context) {
    /* Walking a process takes no longer than copying it. */
    struct walk_in_place walk = {evidence, survey, context, MOST_PAUSES,
                                 .is_walkable = evidence->vm->target->is_live && !only_live &&
                                                evidence->vm->runtime.collector->list_ranges};
    while (walk.is_walkable) {
        TRY(evidence_read(evidence, walk_paused, &walk));
        if (walk.is_done)
            return NULL;
        LOG("%s", walk.is_walkable ? "the walk of the heap is tried again" : "the heap cannot be walked in place");
        usleep(10000);
    }
    struct heap *heap;
    TRY(evidence_open_heap(evidence, (struct heap_options){.only_live = only_live, .skip_untracked = true}, &heap));
    while (!survey(context, heap)) {
    }
    struct error *error = heap_conclude(heap);
    heap_close(heap);
    return error;
}
