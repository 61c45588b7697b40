#include "analysis/heap/places.h"

#include "base/cstring.h"

enum {
    MOST_FIELDS_FROM_STATIC = 2,
    BOTTLENECK = 64 /* Where one in so many members leads on, what lies beyond is no part of the members. */
};

static uint64_t route_key(const struct routes *routes, const struct route *route) {
    if (!route->parent)
        return root_key(routes->roots, routes_root_of(routes, route->first_visit));
    return key_with(class_name_key(route->owner->klass->name), class_name_key(route->field->name));
}

uint32_t place_route_of_thread_local(const struct ownership *ownership, const struct route *values, bool *is_direct) {
    const struct routes *routes = &ownership->routes;
    uint32_t own = (uintptr_t)map_get(&routes->route_by_thread_local, values->thread_local), route = own;
    while (route && (!routes->all.items[route].names_holder || routes->all.items[route].is_thread_local_value))
        route = routes->all.items[route].parent;
    *is_direct = route == own;
    return route;
}

static struct place place_entered_by(const struct ownership *ownership, uint32_t index) {
    const struct routes *routes = &ownership->routes;
    const struct route *route = &routes->all.items[index];
    struct place place = {
        .key = route_key(routes, route), .parent = ownership->place_of[route->parent], .route = index};
    const struct place *above = &ownership->places.items[place.parent];
    if (!route->parent) {
        enum root_kind kind = routes_root_of(routes, route->first_visit)->kind;
        place.kind = kind == ROOT_STATIC ? PLACE_STATIC : kind == ROOT_THREAD ? PLACE_THREAD : PLACE_OTHER_ROOT;
    } else if (route->is_thread_local_value) {
        bool is_direct;
        uint32_t holder = place_route_of_thread_local(ownership, route, &is_direct);
        place.kind = PLACE_THREAD_LOCAL;
        place.key = key_with(place.key, holder ? route_key(routes, &routes->all.items[holder]) : 0);
    } else if (route->edge == EDGE_STATIC) {
        place.kind = PLACE_STATIC;
    } else if ((above->kind == PLACE_STATIC || above->fields_from_static) && above->members == 1 &&
               above->fields_from_static < MOST_FIELDS_FROM_STATIC && routes->all.items[route->parent].names_holder) {
        place.fields_from_static = above->fields_from_static + 1;
        place.key = key_with(above->key, class_name_key(route->field->name));
    }
    return place;
}

/* An executor that only its own threads refer to would have no name but theirs. */
static bool is_queue_of_unnamed_executor(const struct ownership *ownership, const struct route *route) {
    return route->field && ownership->places.items[ownership->place_of[route->parent]].kind >= PLACE_THREAD &&
           string_equals(route->field->name, "workQueue");
}

static void enter_place(struct ownership *ownership, struct map *known, uint32_t index) {
    const struct route *all = ownership->routes.all.items, *route = &all[index];
    struct place entered = place_entered_by(ownership, index);
    uint64_t key = key_with(entered.key, entered.parent);
    uint32_t number = (uintptr_t)map_get(known, key);
    if (!number) {
        number = ownership->places.count;
        map_put(known, key, (void *)(uintptr_t)number);
        VECTOR_PUSH(&ownership->places, entered);
    }
    struct place *place = &ownership->places.items[ownership->place_of[index] = number];
    place->owners = route->parent ? place->owners + MIN_OF(all[route->parent].count, route->count) : 1;
    place->entered += route->count;
    place->members = MAX_OF(place->members, place->entered);
    if (ownership->bytes_under[index] > ownership->bytes_under[place->route])
        place->route = index;
}

static uint64_t add_to_sum(struct map *sums, uint64_t key, uint32_t count) {
    uintptr_t sum = (uintptr_t)map_get(sums, key) + count;
    map_put(sums, key, (void *)sum);
    return sum;
}

void places_gather(struct ownership *ownership) {
    const struct route *all = ownership->routes.all.items;
    size_t count = ownership->routes.all.count;
    uint32_t *elements = memory_allocate(count, sizeof *elements);
    struct map known = {0}, nodes = {0}; /* A list is reached from both ends, so its nodes are summed. */
    ownership->place_of = memory_allocate(count, sizeof *ownership->place_of);
    ownership->bytes_under = memory_allocate(count, sizeof *ownership->bytes_under);
    for (size_t i = count - 1; i > 0; i--) {
        ownership->bytes_under[all[i].parent] += ownership->bytes_under[i] += all[i].bytes;
        elements[all[i].parent] += all[i].edge == EDGE_ELEMENT ? all[i].count : 0;
    }
    VECTOR_PUSH(&ownership->places, {.kind = PLACE_OTHER_ROOT});
    for (size_t i = 1; i < count; i++) {
        if (all[i].names_holder || is_queue_of_unnamed_executor(ownership, &all[i]))
            enter_place(ownership, &known, i);
        else
            ownership->place_of[i] = ownership->place_of[all[i].parent];
        struct place *place = &ownership->places.items[ownership->place_of[i]];
        place->own_bytes += all[i].bytes;
        uint64_t alike =
            all[i].roles & ROLE_CONTAINER
                ? add_to_sum(&nodes, key_with(ownership->place_of[i], (uintptr_t)all[i].shape), all[i].count)
                : all[i].count;
        place->members = MAX_OF(place->members, MAX_OF(alike, elements[i]));
    }
    for (struct place *place = VECTOR_LAST(&ownership->places); place > ownership->places.items; place--)
        ownership->places.items[place->parent].bytes += place->bytes += place->own_bytes;
    map_free(&known);
    map_free(&nodes);
    free(elements);
}

bool place_is_bottleneck(const struct place *outer, const struct place *inner) {
    return outer->members == 1 || inner->owners == 1 || inner->owners * BOTTLENECK <= outer->members;
}

/* Of two nested collections, memory accumulates in the one that has more members for each owner. */
bool place_takes_over(const struct place *outer, const struct place *inner) {
    if (inner->kind != PLACE_FIELD)
        return true;
    return outer->kind != PLACE_THREAD_LOCAL &&
           (place_is_bottleneck(outer, inner) || inner->members * outer->owners > outer->members * inner->owners);
}

uint32_t place_holding(const struct ownership *ownership, uint32_t route) {
    const struct place *places = ownership->places.items;
    VECTOR(uint32_t) inner = {0};
    uint32_t holder = ownership->place_of[route];
    for (; places[holder].kind == PLACE_FIELD; holder = places[holder].parent)
        VECTOR_PUSH(&inner, holder);
    for (size_t i = inner.count; i--;)
        holder = place_takes_over(&places[holder], &places[inner.items[i]]) ? inner.items[i] : holder;
    VECTOR_FREE(&inner);
    return holder;
}

uint32_t place_nearest(const struct ownership *ownership, uint32_t route) {
    return ownership->place_of[route];
}

uint64_t place_thread_count(const struct ownership *ownership, uint32_t place) {
    const struct place *places = ownership->places.items, *above = &places[places[place].parent];
    if (places[place].kind == PLACE_THREAD_LOCAL)
        return above->kind == PLACE_THREAD ? MIN_OF(above->entered, places[place].owners) : 0;
    return places[place].kind == PLACE_THREAD ? places[place].entered : 0;
}
