/* A breadth-first search. Instances of a class are grouped by their route: the root, and the classes and fields passed.
 */
#include "analysis/heap/root_paths.h"

#include "base/cstring.h"
#include "base/output/progress.h"
#include "model/marks.h"

/* Beyond this, routes stop being told apart, which bounds their memory in a tangled graph. */
enum {
    MOST_ROUTES = 1 << 18
};

struct visit {
    uint64_t address;
    uint32_t previous; /* The visit that led here; for a root's object, the root's index. */
    uint32_t route;
};

struct route {
    uint64_t instances;
    uint32_t first_visit;
    uint32_t shape, before; /* The class that it ends at, and the route up to there. */
};

enum interest {
    UNWANTED,
    WANTED,
    OF_SUBCLASS,
};

struct search {
    struct heap_cursor cursor;
    const struct roots *roots;
    struct path_goal goal;
    size_t limit;
    struct root_paths *out;
    struct marks marks;
    uint8_t *interest; /* By shape. */
    VECTOR(struct visit) visits;
    size_t root_visits;
    VECTOR(struct route) routes;
    struct map route_by_step;
};

static void add_path(struct search *search, const struct root *root, size_t last_visit, uint64_t goal,
                     uint64_t instances) {
    word_list addresses = {0};
    if (goal)
        VECTOR_PUSH(&addresses, goal);
    for (size_t visit = last_visit; !root; visit = search->visits.items[visit].previous) {
        VECTOR_PUSH(&addresses, search->visits.items[visit].address);
        if (visit < search->root_visits)
            root = &search->roots->all.items[search->visits.items[visit].previous];
    }
    VECTOR_REVERSE(&addresses);
    struct root_path path = {.root = root, .instances = instances};
    for (size_t i = 0; i < addresses.count; i++)
        VECTOR_PUSH(&path.steps, object_facts_read(&search->cursor, addresses.items[i], i ? addresses.items[i - 1] : 0,
                                                   search->goal.reach));
    VECTOR_PUSH(&search->out->paths, path);
    VECTOR_FREE(&addresses);
}

/* Coming back to a class that was passed just before, as in a list or a tree, is the same route. */
static uint32_t extend_route(struct search *search, uint32_t route, uint64_t step, const struct shape *shape) {
    uint32_t earlier = route;
    for (int back = 0; earlier && back < 3; back++, earlier = search->routes.items[earlier].before) {
        if (search->routes.items[earlier].shape == shape->index && shape->kind == SHAPE_INSTANCE)
            return earlier;
    }
    uint64_t key = hash_word(hash_word(step) ^ shape->index) ^ route;
    uint32_t known = (uintptr_t)map_get(&search->route_by_step, key);
    if (known || search->routes.count >= MOST_ROUTES)
        return known ? known : route;
    map_put(&search->route_by_step, key, (void *)search->routes.count);
    VECTOR_PUSH(&search->routes, {.shape = shape->index, .before = route});
    return search->routes.count - 1;
}

static void reach(struct search *search, uint64_t address, uint32_t previous, uint32_t route, uint64_t step) {
    struct heap_object object;
    if (!marks_visit(&search->marks, &search->cursor, address, &object, heap_object_at))
        return;
    enum interest interest = object.shape->is_loaded ? search->interest[object.shape->index] : UNWANTED;
    bool is_wanted = interest == WANTED;
    search->out->of_subclasses += interest == OF_SUBCLASS;
    if (heap_is_leaf(&object) && !is_wanted)
        return;
    route = search->goal.address ? 0 : extend_route(search, route, step, object.shape);
    if (is_wanted && !search->routes.items[route].instances++)
        search->routes.items[route].first_visit = search->visits.count;
    search->out->found += is_wanted;
    VECTOR_PUSH(&search->visits, {address, previous, route});
}

static void start_at_roots(struct search *search) {
    const struct root *last_found = NULL;
    VECTOR_EACH (root, &search->roots->all) {
        if (root->object != search->goal.address) {
            /* Threads that run the same code take the same route. */
            uint64_t step = (uintptr_t)root->owner ^ (uint64_t)root->offset << 48 ^ root->kind;
            reach(search, root->object, root - search->roots->all.items, 0, step);
            continue;
        }
        bool is_repeat = last_found && root->kind == ROOT_FRAME && last_found->kind == ROOT_FRAME &&
                         last_found->thread == root->thread && last_found->frame == root->frame;
        last_found = root;
        if (!is_repeat && search->out->found++ < search->limit)
            add_path(search, root, 0, root->object, 0);
    }
    search->root_visits = search->visits.count;
}

static void expand(struct search *search, size_t index) {
    struct visit visit = search->visits.items[index];
    struct heap_object object;
    struct edge edge;
    bool is_readable = heap_object_at(&search->cursor, visit.address, &object), refers_to_goal = false;
    for (uint32_t position = 0;
         is_readable && heap_next_edge(&search->cursor, &object, search->goal.reach, &position, &edge);) {
        if (edge.target == search->goal.address)
            refers_to_goal = true;
        else
            reach(search, edge.target, index, visit.route, edge.kind <= EDGE_STATIC ? edge.place : 0);
    }
    if (refers_to_goal && search->out->found++ < search->limit)
        add_path(search, NULL, index, search->goal.address, 0);
}

static int compare_routes(const void *a, const void *b) {
    const struct route *first = a, *second = b;
    return first->instances != second->instances ? COMPARE(second->instances, first->instances)
                                                 : COMPARE(first->first_visit, second->first_visit);
}

/* An interface or an abstract class stands for its subtypes. Any other stands for itself, as in a histogram. */
static bool choose_shapes(struct search *search, const char *name) {
    struct heap *heap = search->cursor.heap;
    bool is_known = false;
    uint32_t modifiers = 0;
    VECTOR_EACH (shape, &heap->shapes) {
        if (!string_equals((*shape)->klass->name, name))
            continue;
        is_known = true;
        search->interest[(*shape)->index] = WANTED;
        modifiers |= heap_class_details(heap, *shape).modifiers;
    }
    VECTOR_EACH (shape, &heap->shapes) {
        const struct klass *klass = (*shape)->klass;
        if (is_known && !klass->is_array && !search->interest[(*shape)->index] &&
            (modifiers & ACC_INTERFACE ? heap_class_implements(heap, *shape, name) : klass_is_a(klass, name)))
            search->interest[(*shape)->index] = modifiers & ACC_ABSTRACT ? WANTED : OF_SUBCLASS;
    }
    return is_known;
}

static struct error *check_goal(struct search *search) {
    struct heap *heap = search->cursor.heap;
    uint64_t address = search->goal.address;
    if (address ? heap_is_object(&search->cursor, address) : choose_shapes(search, search->goal.class_name))
        return NULL;
    if (address && (heap->lacks_classes || heap_has_lost(heap, address)))
        return error_new(ERROR_NOT_FOUND, "no object can be read at 0x%llx; it or its class may be in what is missing",
                         (unsigned long long)address);
    if (address)
        return error_new(ERROR_NOT_FOUND, "no object starts at 0x%llx; %s", (unsigned long long)address,
                         !heap->jvm->file
                             ? "objects in a running JVM move, so take a `jloupe capture` and get the address from that"
                             : "take an address that another command has printed for the same core");
    if (heap->lacks_classes)
        return error_new(ERROR_NOT_FOUND, "no class named %s can be read; it may be among those that are missing",
                         search->goal.class_name);
    return error_new(ERROR_NOT_FOUND,
                     "no class named %s is loaded; give the full name as `jloupe histo` prints it, such as "
                     "java.util.HashMap$Node or [B",
                     search->goal.class_name);
}

struct error *root_paths_find(struct heap *heap, const struct roots *roots, struct path_goal goal, size_t limit,
                              struct root_paths *out) {
    struct search search = {.cursor.heap = heap, .roots = roots, .goal = goal, .limit = limit, .out = out};
    *out = (struct root_paths){0};
    search.interest = memory_allocate(heap->shapes.count, sizeof *search.interest);
    struct error *error = check_goal(&search);
    if (!error) {
        marks_open(&search.marks, heap);
        VECTOR_PUSH(&search.routes, {0});
        progress_begin("Searching from the roots", 0);
        start_at_roots(&search);
        for (size_t index = 0; index < search.visits.count && search.visits.count <= INT32_MAX; index++)
            expand(&search, index);
        progress_end();
        if (search.visits.count > INT32_MAX)
            warn_partial(heap->jvm->warnings, "the search stopped after 2^31 objects; longer paths are missing");
        VECTOR_SORT(&search.routes, compare_routes);
        for (size_t i = 0; i < MIN_OF(search.routes.count, limit) && search.routes.items[i].instances; i++)
            add_path(&search, NULL, search.routes.items[i].first_visit, 0, search.routes.items[i].instances);
    }
    free(search.interest);
    marks_close(&search.marks);
    VECTOR_FREE(&search.visits);
    VECTOR_FREE(&search.routes);
    map_free(&search.route_by_step);
    heap_cursor_free(&search.cursor);
    return error;
}

void root_paths_free(struct root_paths *paths) {
    VECTOR_EACH (path, &paths->paths)
        VECTOR_FREE(&path->steps);
    VECTOR_FREE(&paths->paths);
}
