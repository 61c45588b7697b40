#include "base/clock.h"
#include "base/log.h"
#include "evidence/private.h"
#include "hotspot/heap/census.h"
#include "hotspot/heap/walk_watch.h"
#include "hotspot/runtime/calm.h"

#include <unistd.h>

enum {
    MOST_PAUSES = 5,
    MOST_RUNNING_WALKS = 8
};

/* No further walk of a running JVM starts after this long. */
static const double RUNNING_SECONDS = 5.0;

static struct heap *open_paused(struct evidence *evidence, struct heap_options options) {
    struct heap *heap = vm_heap_open(evidence->vm, options);
    heap->jvm = &evidence->facts;
    return heap;
}

struct error *jvm_open_heap(struct evidence *evidence, struct heap_options options, struct heap **out) {
    TRY(jvm_use_copy(evidence));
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

/* All that is read through references, such as the names of modules, is read before any collection can move it. */
static struct error *survey_running(struct walk_in_place *walk, struct calm *calm) {
    struct vm *vm = walk->evidence->vm;
    struct walk_watch watch;
    walk_watch_open(&watch, vm);
    struct heap *heap = open_paused(walk->evidence, (struct heap_options){0});
    heap_record(heap)->watch = &watch;
    VECTOR_EACH (shape, &heap->shapes)
        heap_read_module(heap, (*shape)->klass);
    if (!calm_has_lasted(calm))
        vm_doubt(vm, NEEDS_RETRY, "the JVM has had a safepoint before the walk");
    else if (!walk->survey(walk->context, heap) || heap->bytes_not_understood || vm->warnings->is_partial)
        vm_doubt(vm, NEEDS_RETRY, "not all of the heap could be walked");
    struct error *error = vm->snapshot.doubt ? NULL : heap_conclude(heap);
    heap_close(heap);
    return error;
}

static struct error *try_running(struct walk_in_place *walk, struct calm *calm) {
    struct vm *vm = walk->evidence->vm;
    struct warnings_mark before = warnings_mark(vm->warnings);
    evidence_begin_reading(walk->evidence);
    TRY(vm_begin_running(vm));
    vm->warnings->is_partial = false;
    struct error *error = survey_running(walk, calm);
    error = error_first(vm_resume(vm), error);
    vm->warnings->is_partial |= before.is_partial;
    evidence_note_pause(walk->evidence);
    walk->is_done = !vm->snapshot.doubt;
    if (!error && !walk->is_done) {
        LOG("the walk does not count: %s", vm->snapshot.doubt);
        warnings_go_back(vm->warnings, before);
    }
    return error;
}

static struct error *walk_running(struct walk_in_place *walk) {
    struct vm *vm = walk->evidence->vm;
    if (!target_can_run(vm->target) || vm->runtime.collector == &cms_collector) /* It sweeps while the JVM runs. */
        return NULL;
    struct calm calm;
    struct error *error = NULL;
    double deadline = clock_seconds() + RUNNING_SECONDS;
    int tries = calm_open(&calm, vm) ? MOST_RUNNING_WALKS : 0;
    while (tries-- && !error && !walk->is_done && clock_seconds() < deadline && calm_await(&calm, deadline))
        error = try_running(walk, &calm);
    calm_close(&calm);
    return error;
}

struct error *jvm_survey_heap(struct evidence *evidence, bool only_live, heap_survey *survey, void *context) {
    /* Walking a process takes no longer than copying it. */
    struct walk_in_place walk = {evidence, survey, context, MOST_PAUSES,
                                 .is_walkable = evidence->vm->target->is_live && !only_live &&
                                                evidence->vm->runtime.collector->list_ranges};
    if (walk.is_walkable)
        TRY(walk_running(&walk));
    if (walk.is_done)
        return NULL;
    while (walk.is_walkable) {
        TRY(evidence_read(evidence, walk_paused, &walk));
        if (walk.is_done)
            return NULL;
        LOG("%s", walk.is_walkable ? "the walk of the heap is tried again" : "the heap cannot be walked in place");
        usleep(10000);
    }
    return evidence_survey_opened_heap(evidence, only_live, survey, context);
}
