#include "analysis/heap/places.h"
#include "analysis/phrases.h"

enum {
    NEARLY_ALL_PERCENT = 95
};

struct error *ownership_find(struct heap *heap, enum reach reach, struct ownership **out) {
    return ownership_find_outside(heap, reach, (struct heap_fence){0}, out);
}

struct error *ownership_find_outside(struct heap *heap, enum reach reach, struct heap_fence fence,
                                     struct ownership **out) {
    *out = memory_allocate(1, sizeof **out);
    struct error *error = routes_find(heap, reach, fence, &(*out)->routes);
    if (error) {
        ownership_free(*out);
        *out = NULL;
        return error;
    }
    places_gather(*out);
    return NULL;
}

void ownership_free(struct ownership *ownership) {
    if (!ownership)
        return;
    routes_free(&ownership->routes);
    VECTOR_FREE(&ownership->places);
    free(ownership->place_of);
    free(ownership->bytes_under);
    free(ownership);
}

uint64_t ownership_bytes(const struct ownership *ownership) {
    return ownership->bytes_under[0];
}

bool ownership_reaches(const struct ownership *ownership, uint64_t object) {
    return marks_have(&ownership->routes.marks, object);
}

uint64_t holder_find_thread(const struct ownership *ownership, const struct holder *holder) {
    const struct routes *routes = &ownership->routes;
    uint32_t at = holder->visit;
    for (; at < FROM_ROOT; at = routes->visits.items[at].previous) {
        const struct visit *visit = &routes->visits.items[at];
        if (klass_is_a(routes->all.items[visit->route].shape->klass, "java.lang.Thread"))
            return visit->address;
    }
    const struct root *root = &routes->roots->all.items[at - FROM_ROOT];
    return root->kind == ROOT_FRAME ? routes->roots->threads.threads.items[root->thread].object : 0;
}

bool holder_is_fixed(const struct ownership *ownership, const struct holder *holder, size_t count) {
    const struct routes *routes = &ownership->routes;
    bool is_in_full_array = false;
    for (uint32_t at = holder->visit; at < FROM_ROOT; at = routes->visits.items[at].previous) {
        const struct visit *visit = &routes->visits.items[at];
        const char *name = routes->all.items[visit->route].shape->klass->name;
        if (is_in_full_array)
            return strstr(name, "Immutable");
        uint32_t length = objects_length(routes->heap->objects, visit->address);
        is_in_full_array = length > 1 && length >= holder->objects && length <= count;
        /* The arrays of collections that grow are full now and then. */
        if (is_in_full_array && !strstr(name, "java.lang.Object") && !strstr(name, "Node") && !strstr(name, "Entry"))
            return true;
    }
    return false;
}

void ownership_list_instances(const struct ownership *ownership, const char *class_name, word_list *out) {
    const struct routes *routes = &ownership->routes;
    bool *is_wanted = memory_allocate(routes->heap->shapes.count, sizeof *is_wanted);
    VECTOR_EACH (shape, &routes->heap->shapes)
        is_wanted[(*shape)->index] = klass_is_a((*shape)->klass, class_name);
    visit_list visits = routes_list_visits(routes, is_wanted);
    VECTOR_EACH (visit, &visits)
        VECTOR_PUSH(out, routes->visits.items[*visit].address);
    VECTOR_FREE(&visits);
    free(is_wanted);
}

struct tally {
    uint64_t objects, bytes, threads;
    uint32_t place;
    struct route_share largest;
};

static int compare_tallies(const void *a, const void *b) {
    const struct tally *first = a, *second = b;
    if (first->bytes != second->bytes)
        return COMPARE(second->bytes, first->bytes);
    return first->objects != second->objects ? COMPARE(second->objects, first->objects)
                                             : COMPARE(first->largest.visit, second->largest.visit);
}

void holders_from_shares(const struct ownership *ownership, const struct route_share *shares, size_t count,
                         place_chooser *choose, size_t limit, struct holders *out) {
    VECTOR(struct tally) tallies = {0};
    struct map tally_by_key = {0}, counted_places = {0};
    for (const struct route_share *share = shares; count--; share++) {
        if (!share->objects)
            continue;
        uint32_t place = choose(ownership, share->route);
        uint64_t key = ownership->places.items[place].key;
        if (!map_get(&tally_by_key, key)) {
            VECTOR_PUSH(&tallies, {.place = place, .largest = *share});
            map_put(&tally_by_key, key, (void *)tallies.count);
        }
        struct tally *tally = &tallies.items[(uintptr_t)map_get(&tally_by_key, key) - 1];
        if (!map_get(&counted_places, place))
            tally->threads += place_thread_count(ownership, place);
        map_put(&counted_places, place, out);
        if (share->bytes != tally->largest.bytes ? share->bytes > tally->largest.bytes
                                                 : share->objects > tally->largest.objects) {
            tally->largest = *share;
            tally->place = place;
        }
        tally->objects += share->objects;
        tally->bytes += share->bytes;
        out->objects += share->objects;
        out->bytes += share->bytes;
    }
    VECTOR_SORT(&tallies, compare_tallies);
    for (size_t i = 0; i < MIN_OF(tallies.count, limit); i++) {
        const struct tally *tally = &tallies.items[i];
        struct holder holder = {.objects = tally->objects,
                                .bytes = tally->bytes,
                                .example = ownership->routes.visits.items[tally->largest.visit].address,
                                .visit = tally->largest.visit};
        place_describe(ownership, tally->place, MIN_OF(tally->threads, tally->objects), &tally->largest, &out->arena,
                       &holder);
        VECTOR_PUSH(&out->all, holder);
    }
    out->left_out = LESS_BY(tallies.count, limit);
    VECTOR_FREE(&tallies);
    map_free(&tally_by_key);
    map_free(&counted_places);
}

void holders_of_objects(const struct ownership *ownership, const struct held_object *objects, size_t count,
                        size_t limit, struct holders *out) {
    const struct routes *routes = &ownership->routes;
    struct marks wanted;
    struct heap_cursor cursor = {.heap = routes->heap};
    bool *has_shape = memory_allocate(routes->heap->shapes.count, sizeof *has_shape);
    *out = (struct holders){0};
    marks_open(&wanted, routes->heap);
    for (size_t i = 0; i < count; i++) {
        struct heap_object object;
        if (ownership_reaches(ownership, objects[i].address) && !marks_have(&wanted, objects[i].address) &&
            heap_object_at(&cursor, objects[i].address, &object)) {
            marks_add(&wanted, object.address);
            has_shape[object.shape->index] = true;
        }
    }
    marks_number(&wanted);
    uint32_t *visit_of = memory_allocate(wanted.count, sizeof *visit_of);
    visit_list candidates = routes_list_visits(routes, has_shape);
    VECTOR_EACH (visit, &candidates) {
        if (marks_have(&wanted, routes->visits.items[*visit].address))
            visit_of[marks_number_of(&wanted, routes->visits.items[*visit].address)] = *visit;
    }
    VECTOR_FREE(&candidates);
    free(has_shape);
    heap_cursor_free(&cursor);
    struct route_share *shares = memory_allocate(routes->all.count, sizeof *shares);
    for (size_t i = 0; i < count; i++) {
        if (!marks_have(&wanted, objects[i].address)) {
            out->unreachable_objects++;
            out->unreachable_bytes += objects[i].bytes;
            continue;
        }
        uint32_t visit = visit_of[marks_number_of(&wanted, objects[i].address)];
        uint32_t route = routes->visits.items[visit].route;
        shares[route] =
            (struct route_share){route, visit, shares[route].objects + 1, shares[route].bytes + objects[i].bytes, NULL};
    }
    holders_from_shares(ownership, shares, routes->all.count, place_holding, limit, out);
    free(shares);
    free(visit_of);
    marks_close(&wanted);
}

void holders_of_shapes(const struct ownership *ownership, const bool *is_wanted, size_t limit, struct holders *out) {
    const struct routes *routes = &ownership->routes;
    /* What lies under an instance is that one's, unless it lies under a further instance. */
    uint32_t *nearest = memory_allocate(routes->all.count, sizeof *nearest);
    struct route_share *shares = memory_allocate(routes->all.count, sizeof *shares);
    *out = (struct holders){0};
    for (uint32_t i = 1; i < routes->all.count; i++) {
        const struct route *route = &routes->all.items[i];
        bool is_instance = route->shape->is_loaded && is_wanted[route->shape->index];
        if (is_instance)
            shares[i] = (struct route_share){i, route->first_visit, route->count, 0, NULL};
        nearest[i] = is_instance ? i : nearest[route->parent];
        shares[nearest[i]].bytes += route->bytes;
    }
    holders_from_shares(ownership, shares, routes->all.count, place_holding, limit, out);
    free(shares);
    free(nearest);
}

const char *holders_phrase(struct arena *arena, const struct holders *holders) {
    const struct holder *first = holders->all.items;
    if (!first)
        return NULL;
    double share = holders->bytes ? (double)first->bytes / (double)holders->bytes
                                  : (double)first->objects / (double)holders->objects;
    if (100 * share >= NEARLY_ALL_PERCENT)
        return arena_printf(arena, "held by %s", first->name);
    return arena_printf(arena, "held by %s (%.0f%%) and %s", first->name, 100 * share,
                        phrase_count(arena, holders->all.count + holders->left_out - 1, "other"));
}

void holders_free(struct holders *holders) {
    VECTOR_FREE(&holders->all);
    arena_free(&holders->arena);
}

struct holder holder_copy(struct arena *arena, const struct holder *holder) {
    struct holder copy = *holder;
    copy.name = arena_copy_string(arena, holder->name);
    copy.path = arena_copy_string(arena, holder->path);
    return copy;
}
