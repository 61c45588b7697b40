#include "analysis/heap/class_paths.h"

#include "analysis/heap/instances.h"
#include "analysis/heap/places.h"
#include "base/cstring.h"
#include "base/parallel.h"

enum {
    MOST_HOLDERS = 1000,
    TELLING_SHARE = 100 /* A further root is shown if it has one in so many of the instances or their bytes. */
};

struct search {
    struct heap *heap;
    struct ownership *ownership;
    bool *is_wanted, *is_subclass; /* By shape. */
    word_list unreached[MOST_WORKERS];
    struct root_paths *out;
};

/* A short name means what it does to `objects`. */
static struct error *complete_name(struct heap *heap, const char **name) {
    bool *is_named = memory_allocate(heap->shapes.count, sizeof(bool));
    struct error *error = instances_choose_classes(heap, *name, false, is_named, name);
    free(is_named);
    return error;
}

/* An interface or an abstract class stands for its subtypes. Any other stands for itself, as in a histogram. */
static struct error *choose_shapes(struct search *search, const char *name) {
    struct heap *heap = search->heap;
    bool is_known = false;
    uint32_t modifiers = 0;
    VECTOR_EACH (shape, &heap->shapes) {
        if (!string_equals((*shape)->klass->name, name))
            continue;
        is_known = search->is_wanted[(*shape)->index] = true;
        modifiers |= heap_class_details(heap, *shape).modifiers;
    }
    if (!is_known)
        return error_new(ERROR_NOT_FOUND, "%s is a pattern; name one class", name);
    VECTOR_EACH (shape, &heap->shapes) {
        const struct klass *klass = (*shape)->klass;
        if (!klass->is_array && !search->is_wanted[(*shape)->index] &&
            (modifiers & ACC_INTERFACE ? heap_class_implements(heap, *shape, name) : klass_is_a(klass, name)))
            (modifiers & ACC_ABSTRACT ? search->is_wanted : search->is_subclass)[(*shape)->index] = true;
    }
    return NULL;
}

static void add_path(struct search *search, const struct holder *holder) {
    const struct routes *routes = &search->ownership->routes;
    struct heap_cursor cursor = {.heap = search->heap};
    word_list addresses = {0};
    for (uint32_t visit = holder->visit; visit < FROM_ROOT; visit = routes->visits.items[visit].previous)
        VECTOR_PUSH(&addresses, routes->visits.items[visit].address);
    struct root_path *path =
        root_paths_add(search->out, &cursor, routes_root_of(routes, holder->visit), &addresses, routes->reach);
    path->instances = holder->objects;
    path->bytes = holder->bytes;
    path->holder = arena_copy_string(&search->out->arena, holder->name);
    VECTOR_FREE(&addresses);
    heap_cursor_free(&cursor);
}

/* The largest holder of each root comes before the second of any, so that one root cannot hide another. */
static void add_paths(struct search *search, const struct holders *holders, size_t limit) {
    const struct routes *routes = &search->ownership->routes;
    bool *is_shown = memory_allocate(holders->all.count, sizeof *is_shown);
    struct map shown_roots = {0};
    size_t room = limit;
    for (size_t i = 0; i < holders->all.count && room; i++) {
        const struct holder *holder = &holders->all.items[i];
        uint64_t key = root_key(routes->roots, routes_root_of(routes, holder->visit));
        if (map_get(&shown_roots, key) ||
            (i && holder->bytes < holders->bytes / TELLING_SHARE && holder->objects < holders->objects / TELLING_SHARE))
            continue;
        map_put(&shown_roots, key, search);
        is_shown[i] = true;
        room--;
    }
    for (size_t i = 0; i < holders->all.count; i++) {
        if (is_shown[i] || room)
            add_path(search, &holders->all.items[i]);
        room -= !is_shown[i] && room;
    }
    search->out->holders_left_out = holders->all.count + holders->left_out - search->out->paths.count;
    map_free(&shown_roots);
    free(is_shown);
}

static void keep_unreached(void *context, size_t worker, UNUSED struct heap_cursor *cursor,
                           const struct heap_object *objects, size_t count) {
    struct search *search = context;
    for (const struct heap_object *object = objects; object < objects + count; object++) {
        if (object->shape->is_loaded && search->is_wanted[object->shape->index] &&
            !ownership_reaches(search->ownership, object->address))
            VECTOR_PUSH(&search->unreached[worker], object->address);
    }
}

static void count_unreached(struct search *search) {
    struct heap *heap = search->heap;
    struct root_paths *out = search->out;
    while (!heap_visit(heap, "Counting the other instances", keep_unreached, search)) {
        for (size_t i = 0; i < MOST_WORKERS; i++)
            search->unreached[i].count = 0;
    }
    out->knows_garbage = heap->coverage == COVERS_ALL;
    for (size_t i = 0; i < MOST_WORKERS; i++)
        out->garbage += search->unreached[i].count;
    struct marks weakly_held;
    marks_open(&weakly_held, heap);
    if (out->garbage && out->knows_garbage && search->ownership->routes.reach != REACH_WEAK)
        heap_trace(heap, heap_roots(heap), REACH_WEAK, &weakly_held);
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        VECTOR_EACH (object, &search->unreached[i])
            out->weakly_held += !out->knows_garbage || marks_have(&weakly_held, *object);
        VECTOR_FREE(&search->unreached[i]);
    }
    out->garbage -= out->weakly_held;
    marks_close(&weakly_held);
}

struct error *class_paths_find(struct heap *heap, struct path_goal goal, size_t limit, struct root_paths *out) {
    struct search search = {.heap = heap,
                            .is_wanted = memory_allocate(heap->shapes.count, sizeof(bool)),
                            .is_subclass = memory_allocate(heap->shapes.count, sizeof(bool)),
                            .out = out};
    *out = (struct root_paths){0};
    struct error *error = complete_name(heap, &goal.class_name);
    if (!error)
        error = choose_shapes(&search, goal.class_name);
    if (!error)
        error = ownership_find(heap, goal.reach, &search.ownership);
    if (!error) {
        struct holders holders;
        holders_of_shapes(search.ownership, search.is_wanted, MAX_OF(limit, MOST_HOLDERS), &holders);
        out->found = holders.objects;
        out->bytes = holders.bytes;
        VECTOR_EACH (route, &search.ownership->routes.all) {
            if (route->shape && route->shape->is_loaded && search.is_subclass[route->shape->index])
                out->of_subclasses += route->count;
        }
        add_paths(&search, &holders, limit);
        holders_free(&holders);
        count_unreached(&search);
    }
    ownership_free(search.ownership);
    free(search.is_wanted);
    free(search.is_subclass);
    return error;
}
