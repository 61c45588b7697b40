#include "hotspot/heap/census.h"

#include "base/cstring.h"
#include "hotspot/heap/vm_handles.h"

void census_open(struct census *census, struct heap *heap, bool only_live, struct root_options root_options) {
    enum coverage coverage = only_live ? COVERS_LIVE : heap->is_walkable ? COVERS_ALL : COVERS_REACHABLE;
    *census = (struct census){.heap = heap, .coverage = coverage, .root_options = root_options};
}

const struct roots *census_roots(struct census *census) {
    if (!census->has_roots)
        roots_read(census->heap, census->root_options, &census->roots);
    census->has_roots = true;
    return &census->roots;
}

static void trace_weak_roots(struct census *census) {
    struct heap_cursor cursor = {.heap = census->heap};
    struct roots weak = {0};
    word_list objects = {0};
    vm_handles_weak(census->heap->vm, &objects);
    VECTOR_EACH (object, &objects) {
        if (heap_is_object(&cursor, *object))
            VECTOR_PUSH(&weak.all, {.object = *object, .kind = ROOT_VM});
    }
    marks_trace(&census->marks, census->heap, &weak, REACH_WEAK);
    VECTOR_FREE(&objects);
    roots_free(&weak);
    heap_cursor_free(&cursor);
}

bool census_visit(struct census *census, const char *progress_label, heap_visitor *visit, void *context) {
    if (census->coverage == COVERS_ALL) {
        struct walk_outcome outcome = heap_walk(census->heap, progress_label, visit, context);
        census->coverage = outcome.met_unloaded_classes ? COVERS_REACHABLE : COVERS_ALL;
        census->bytes_not_understood = outcome.met_unloaded_classes ? 0 : outcome.bytes_not_understood;
        return !outcome.met_unloaded_classes;
    }
    if (!census->marks.granules) {
        marks_open(&census->marks, census->heap);
        marks_trace(&census->marks, census->heap, census_roots(census),
                    census->coverage == COVERS_LIVE ? REACH_SOFT : REACH_WEAK);
        if (census->coverage == COVERS_REACHABLE)
            trace_weak_roots(census);
    }
    marks_walk(&census->marks, census->heap, progress_label, visit, context);
    return true;
}

static const char *explain_no_walk(const struct heap *heap) {
    if (!heap->is_walkable)
        return "this collector's pages cannot be walked safely";
    return heap->lacks_classes || heap->broken_references
               ? "part of the heap cannot be walked"
               : "part of the heap cannot be walked; it probably holds dead objects of unloaded classes";
}

void census_warn(const struct census *census) {
    struct vm *vm = census->heap->vm;
    if (census->coverage == COVERS_REACHABLE)
        warn_remark(vm->warnings, "the figures cover reachable objects, because %s", explain_no_walk(census->heap));
    if (census->bytes_not_understood)
        warn_partial(vm->warnings, "%llu bytes of the heap were not understood, and the objects in them are left out",
                     (unsigned long long)census->bytes_not_understood);
    if (vm->is_collecting)
        warn_partial(vm->warnings,
                     "the JVM was moving objects in a garbage collection, so some may be missing or counted twice");
    heap_warn_if_broken(census->heap);
}

void census_close(struct census *census) {
    roots_free(&census->roots);
    marks_close(&census->marks);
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
    struct heap *heap = heap_open(vm);
    struct instance_search search = {.mutex = PTHREAD_MUTEX_INITIALIZER, .found = out};
    VECTOR_EACH (shape, &heap->shapes) {
        if (string_equals((*shape)->klass->name, class_name))
            search.shape = *shape;
    }
    struct census census;
    census_open(&census, heap, false, (struct root_options){.skip_untracked = true});
    for (size_t count = out->count; !census_visit(&census, "Searching the heap", keep_instances, &search);)
        out->count = count;
    if (census.bytes_not_understood || heap->broken_references)
        warn_partial(vm->warnings, "part of the heap cannot be read, so some instances of %s may be missing",
                     class_name);
    census_close(&census);
    heap_close(heap);
}
