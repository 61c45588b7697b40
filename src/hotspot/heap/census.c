#include "hotspot/heap/census.h"

#include "base/cstring.h"
#include "hotspot/heap/references.h"
#include "hotspot/heap/roots.h"
#include "hotspot/heap/trace.h"
#include "hotspot/heap/vm_handles.h"
#include "hotspot/heap/walk.h"
#include "hotspot/metadata/klass_facts.h"

#include <pthread.h>

/* A later reading has another snapshot. What has been read of the heap stays valid, but no more can be. */
static bool is_readable(const struct heap *heap) {
    return vm_is_paused(heap_vm(heap)) && heap->memory == heap_vm(heap)->snapshot.memory;
}

static const struct roots *read_roots(struct heap *heap) {
    REQUIRE(heap_record(heap)->has_roots || is_readable(heap));
    if (!heap_record(heap)->has_roots)
        roots_read(heap, heap_record(heap)->options, &heap_record(heap)->roots);
    heap_record(heap)->has_roots = true;
    return &heap_record(heap)->roots;
}

static void trace_weak_roots(struct heap *heap) {
    struct heap_cursor cursor = {.heap = heap};
    struct roots weak = {0};
    word_list objects = {0};
    vm_handles_weak(heap_vm(heap), &objects);
    VECTOR_EACH (object, &objects) {
        if (vm_heap_is_object(&cursor, *object))
            VECTOR_PUSH(&weak.all, {.object = *object, .kind = ROOT_VM});
    }
    marks_trace(&heap_record(heap)->marks, heap, &weak, REACH_WEAK);
    VECTOR_FREE(&objects);
    roots_free(&weak);
    heap_cursor_free(&cursor);
}

static bool visit_objects(struct heap *heap, const char *progress_label, heap_visitor *visit, void *context) {
    REQUIRE(is_readable(heap));
    if (heap->coverage == COVERS_ALL) {
        struct walk_outcome outcome = heap_walk(heap, progress_label, visit, context);
        heap->coverage = outcome.met_unloaded_classes ? COVERS_REACHABLE : COVERS_ALL;
        heap->bytes_not_understood = outcome.met_unloaded_classes ? 0 : outcome.bytes_not_understood;
        return !outcome.met_unloaded_classes;
    }
    if (!heap_record(heap)->marks.granules) {
        marks_open(&heap_record(heap)->marks, heap);
        marks_trace(&heap_record(heap)->marks, heap, read_roots(heap),
                    heap->coverage == COVERS_LIVE ? REACH_SOFT : REACH_WEAK);
        if (heap->coverage == COVERS_REACHABLE)
            trace_weak_roots(heap);
    }
    marks_walk(&heap_record(heap)->marks, heap, progress_label, visit, context);
    return true;
}

static const char *explain_no_walk(const struct heap *heap) {
    if (!heap_record(heap)->is_walkable)
        return "this collector's pages cannot be walked safely";
    return heap->lacks_classes || heap->broken_references
               ? "part of the heap cannot be walked"
               : "part of the heap cannot be walked; it probably holds dead objects of unloaded classes";
}

static struct error *conclude(const struct heap *heap) {
    struct vm *vm = heap_vm(heap);
    if (heap->coverage == COVERS_REACHABLE)
        warn_remark(vm->warnings, "the figures cover reachable objects, because %s", explain_no_walk(heap));
    if (heap->bytes_not_understood)
        warn_partial(vm->warnings, "%llu bytes of the heap were not understood, and the objects in them are left out",
                     (unsigned long long)heap->bytes_not_understood);
    if (vm->snapshot.is_collecting)
        warn_partial(vm->warnings,
                     "the JVM was moving objects in a garbage collection, so some may be missing or counted twice");
    heap_warn_if_broken(heap);
    return vm_check(vm);
}

static void ignore_batch(UNUSED void *context, UNUSED size_t worker, UNUSED struct heap_cursor *cursor,
                         UNUSED const struct heap_object *objects, UNUSED size_t count) {
}

static void settle_coverage(struct heap *heap) {
    bool may_fail = false;
    VECTOR_EACH (range, &heap_record(heap)->ranges)
        may_fail |= range->may_hold_unloaded;
    if (may_fail && heap->coverage == COVERS_ALL)
        visit_objects(heap, "Checking the heap", ignore_batch, NULL);
}

static uint64_t resolved_references(struct vm *vm, const struct klass *klass) {
    uint64_t pool = klass->is_array ? 0 : vm_get(vm, klass->address, VM_KLASS_CONSTANTS);
    if (pool && vm_has(vm, VM_POOL_RESOLVED_REFERENCES)) {
        uint64_t handle = vm_get(vm, pool, VM_POOL_RESOLVED_REFERENCES);
        return handle ? object_from_wide(vm, vm_word(vm, handle)) : 0;
    }
    uint64_t cache = pool ? vm_get(vm, pool, VM_POOL_CACHE) : 0;
    return cache ? vm_get_object(vm, cache, VM_POOL_CACHE_RESOLVED_REFERENCES) : 0;
}

static struct class_details class_details(struct heap *heap, const struct shape *shape) {
    struct vm *vm = heap_vm(heap);
    const struct klass *klass = shape->klass;
    /* Inside the VM, the super class of String[] is Object[]. */
    const struct klass *super = klass->is_array ? klass_at(vm, vm->runtime.object_klass) : klass->super;
    const char *internal_name = symbol_text(vm, vm_get(vm, klass->address, VM_KLASS_NAME));
    return (struct class_details){internal_name ? internal_name : klass->name,
                                  klass->is_array ? 0 : klass_modifiers(vm, klass), super ? klass_mirror(vm, super) : 0,
                                  false, resolved_references(vm, klass)};
}

static bool implements(struct heap *heap, const struct shape *shape, const char *interface) {
    return klass_implements(heap_vm(heap), shape->klass, interface);
}

static void read_module(struct heap *heap, struct klass *klass) {
    klass_read_module(heap_vm(heap), klass);
}

static bool has_lost(const struct heap *heap, uint64_t address) {
    return target_has_lost(heap_vm(heap)->target, address);
}

struct heap *vm_heap_open(struct vm *vm, struct heap_options options) {
    static const struct heap_operations operations = {
        .move = heap_cursor_move,
        .object_at = vm_heap_object_at,
        .next_edge = vm_heap_next_edge,
        .mirrored_shape = vm_heap_mirrored_shape,
        .is_object = vm_heap_is_object,
        .has_lost = has_lost,
        .roots = read_roots,
        .trace = marks_trace,
        .visit = visit_objects,
        .settle_coverage = settle_coverage,
        .read_module = read_module,
        .class_details = class_details,
        .implements = implements,
        .conclude = conclude,
        .close = heap_record_close,
    };
    struct heap *heap = heap_record_open(vm, options);
    heap->operations = &operations;
    heap->coverage = options.only_live ? COVERS_LIVE : heap_record(heap)->is_walkable ? COVERS_ALL : COVERS_REACHABLE;
    return heap;
}

struct instance_search {
    const struct shape *shape;
    pthread_mutex_t mutex;
    word_list *found;
};

static void keep_instances(void *context, UNUSED size_t worker, UNUSED struct heap_cursor *cursor,
                           const struct heap_object *objects, size_t count) {
    struct instance_search *search = context;
    for (size_t i = 0; i < count; i++) {
        if (objects[i].shape != search->shape)
            continue;
        pthread_mutex_lock(&search->mutex);
        VECTOR_PUSH(search->found, objects[i].address);
        pthread_mutex_unlock(&search->mutex);
    }
}

void census_find_instances(struct vm *vm, const char *class_name, word_list *out) {
    struct heap *heap = vm_heap_open(vm, (struct heap_options){.skip_untracked = true});
    struct instance_search search = {.mutex = PTHREAD_MUTEX_INITIALIZER, .found = out};
    VECTOR_EACH (shape, &heap->shapes) {
        if (string_equals((*shape)->klass->name, class_name))
            search.shape = *shape;
    }
    for (size_t count = out->count; !heap_visit(heap, "Searching the heap", keep_instances, &search);)
        out->count = count;
    if (heap->bytes_not_understood || heap->broken_references)
        warn_partial(vm->warnings, "part of the heap cannot be read, so some instances of %s may be missing",
                     class_name);
    heap_close(heap);
}
