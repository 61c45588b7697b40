#include "analysis/heap/accumulations.h"

#include "analysis/phrases.h"
#include "base/cstring.h"

enum {
    SMALLEST_HOLDER = 32 << 10,
    TELLING_SHARE = 10, /* One in this many bytes. */
    MOST_CLASSES_IN_CHAIN = 4,
    MOST_PATHS = 3,
    MOST_SHARERS = 3,
    SHARER_SHARE = 4,
    FEWEST_MIXED_MEMBERS = 16
};

static bool holds_its_own(const struct place *holder, const struct place *place) {
    return place->kind != PLACE_FIELD ||
           (place->bytes >= SMALLEST_HOLDER && place_takes_over(holder, place) &&
            (place_is_bottleneck(holder, place) || place->bytes >= holder->bytes / TELLING_SHARE));
}

static uint32_t holder_of_route(const struct accumulations *accumulations, uint32_t route) {
    return accumulations->holder_of[accumulations->ownership->place_of[route]];
}

static int compare_accumulations(const void *a, const void *b) {
    const struct accumulation *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes) : COMPARE(first->key, second->key);
}

static void divide_places(struct accumulations *out, struct map *by_key) {
    const struct ownership *ownership = out->ownership;
    const struct place *places = ownership->places.items;
    for (uint32_t i = 1; i < ownership->places.count; i++) {
        uint32_t above = out->holder_of[places[i].parent];
        out->holder_of[i] = holds_its_own(&places[above], &places[i]) ? i : above;
        out->held_bytes[out->holder_of[i]] += places[i].own_bytes;
    }
    for (uint32_t i = 1; i < ownership->places.count; i++) {
        if (out->holder_of[i] != i)
            continue;
        if (!map_get(by_key, places[i].key)) {
            VECTOR_PUSH(&out->all, {.key = places[i].key, .largest_place = i});
            map_put(by_key, places[i].key, (void *)out->all.count);
        }
        struct accumulation *accumulation = &out->all.items[(uintptr_t)map_get(by_key, places[i].key) - 1];
        accumulation->bytes += out->held_bytes[i];
        accumulation->threads += place_thread_count(ownership, i);
        if (out->held_bytes[i] > out->held_bytes[accumulation->largest_place])
            accumulation->largest_place = i;
    }
}

void accumulations_find(const struct ownership *ownership, struct accumulations *out) {
    const struct route *routes = ownership->routes.all.items;
    size_t count = ownership->routes.all.count;
    struct map by_key = {0};
    *out = (struct accumulations){
        .ownership = ownership,
        .holder_of = memory_allocate(ownership->places.count, sizeof(uint32_t)),
        .held_bytes = memory_allocate(ownership->places.count, sizeof(uint64_t)),
        .bytes_under = memory_allocate(count, sizeof(uint64_t)),
        .largest_child = memory_allocate(count, sizeof(uint32_t)),
        .next_route = memory_allocate(count, sizeof(uint32_t)),
    };
    divide_places(out, &by_key);
    for (uint32_t i = count - 1; i > 0; i--) {
        uint32_t holder = holder_of_route(out, i), parent = routes[i].parent;
        struct accumulation *accumulation =
            &out->all.items[(uintptr_t)map_get(&by_key, ownership->places.items[holder].key) - 1];
        out->next_route[i] = accumulation->last_route;
        accumulation->last_route = i;
        out->bytes_under[i] += routes[i].bytes;
        if (holder_of_route(out, parent) != holder)
            continue;
        out->bytes_under[parent] += out->bytes_under[i];
        if (out->bytes_under[i] > out->bytes_under[out->largest_child[parent]])
            out->largest_child[parent] = i;
    }
    VECTOR_SORT(&out->all, compare_accumulations);
    map_free(&by_key);
}

void accumulations_free(struct accumulations *accumulations) {
    VECTOR_FREE(&accumulations->all);
    free(accumulations->holder_of);
    free(accumulations->held_bytes);
    free(accumulations->bytes_under);
    free(accumulations->largest_child);
    free(accumulations->next_route);
}

/* A map's values lie on several routes, as do the same classes of several loaders. */
static uint64_t count_alike(const struct accumulations *accumulations, const struct accumulation *accumulation,
                            uint32_t index) {
    const struct ownership *ownership = accumulations->ownership;
    const struct route *routes = ownership->routes.all.items, *route = &routes[index];
    uint64_t count = 0, key = ownership->places.items[ownership->place_of[index]].key;
    for (uint32_t i = accumulation->last_route; i; i = accumulations->next_route[i]) {
        if (ownership->places.items[ownership->place_of[i]].key == key &&
            string_equals_or_null(routes[i].field ? routes[i].field->name : NULL,
                                  route->field ? route->field->name : NULL) &&
            (routes[i].shape == route->shape ||
             class_name_key(routes[i].shape->klass->name) == class_name_key(route->shape->klass->name)))
            count += routes[i].count;
    }
    return count;
}

/* On the way to most of the bytes, the first objects that come in the place's numbers and are no collection's parts. */
static uint32_t find_members(const struct accumulations *accumulations, const struct accumulation *accumulation,
                             uint32_t place_index, bool *are_mixed) {
    const struct ownership *ownership = accumulations->ownership;
    const struct place *place = &ownership->places.items[place_index];
    const struct route *routes = ownership->routes.all.items;
    uint32_t widest = place->route, last_plain = 0;
    *are_mixed = false;
    for (uint32_t at = place->route; at && ownership->place_of[at] == place_index;
         at = accumulations->largest_child[at]) {
        widest = routes[at].count > routes[widest].count ? at : widest;
        if (routes[at].roles & ROLE_CONTAINER)
            continue;
        if (4 * count_alike(accumulations, accumulation, at) >= place->members)
            return at;
        last_plain = at;
    }
    if (!last_plain || accumulations->bytes_under[last_plain] < accumulations->bytes_under[widest] / 100)
        return widest;
    *are_mixed = place->members >= FEWEST_MIXED_MEMBERS &&
                 accumulations->bytes_under[last_plain] < accumulations->held_bytes[place_index] / 2;
    return last_plain;
}

static void add_what_they_hold(struct buffer *text, const struct accumulations *accumulations,
                               const struct accumulation *accumulation, uint64_t count, struct arena *arena) {
    const struct route *routes = accumulations->ownership->routes.all.items;
    uint32_t first = accumulation->member_route, shown = 1;
    for (uint32_t at = accumulations->largest_child[first]; at && shown < MOST_CLASSES_IN_CHAIN;
         at = accumulations->largest_child[at]) {
        if (3 * accumulations->bytes_under[at] < accumulations->bytes_under[first] || routes[at].edge == EDGE_CLASS ||
            string_equals(routes[at].owner->klass->name, "java.lang.String"))
            break;
        if (routes[at].roles & ROLE_CONTAINER)
            continue;
        uint64_t further = count_alike(accumulations, accumulation, at);
        buffer_add_string(text, ARROW);
        if (further >= 2 * count)
            buffer_printf(text, "%s" TIMES, phrase_number(arena, count = further));
        add_short_class_name(text, routes[at].shape);
        shown++;
    }
}

static void add_holder(const struct accumulations *accumulations, const struct accumulation *accumulation,
                       uint32_t place, uint32_t route, struct arena *arena, struct suspect *suspect) {
    const struct routes *routes = &accumulations->ownership->routes;
    struct holder holder = {.objects = routes->all.items[route].count,
                            .bytes = accumulations->held_bytes[place],
                            .example = routes->visits.items[routes->all.items[route].first_visit].address};
    place_describe(accumulations->ownership, place, accumulation->threads, route, arena, &holder);
    VECTOR_PUSH(&suspect->holders, holder);
}

/* The same field can fill up under different roots. Threads and loaders only repeat the first path. */
static void add_further_paths(const struct accumulations *accumulations, const struct accumulation *accumulation,
                              struct arena *arena, struct suspect *suspect) {
    const struct ownership *ownership = accumulations->ownership;
    for (uint32_t i = accumulation->last_route; i && suspect->holders.count < MOST_PATHS;
         i = accumulations->next_route[i]) {
        uint32_t index = ownership->place_of[i];
        const struct place *place = &ownership->places.items[index];
        bool are_mixed;
        if (place->route == i && place->kind == PLACE_FIELD && index != accumulation->largest_place &&
            accumulations->held_bytes[index] > accumulation->bytes / TELLING_SHARE)
            add_holder(accumulations, accumulation, index, find_members(accumulations, accumulation, index, &are_mixed),
                       arena, suspect);
    }
}

struct suspect accumulation_describe(const struct accumulations *accumulations, struct accumulation *accumulation,
                                     struct arena *arena) {
    const struct ownership *ownership = accumulations->ownership;
    const struct place *place = &ownership->places.items[accumulation->largest_place];
    bool are_mixed;
    accumulation->member_route = find_members(accumulations, accumulation, accumulation->largest_place, &are_mixed);
    const struct shape *shape = ownership->routes.all.items[accumulation->member_route].shape;
    struct suspect suspect = {.kind = place->kind == PLACE_THREAD_LOCAL ? SUSPECT_THREAD_LOCAL : SUSPECT_ACCUMULATION,
                              .bytes = accumulation->bytes,
                              .count = are_mixed ? place->members
                                                 : count_alike(accumulations, accumulation, accumulation->member_route),
                              .class_name = are_mixed ? NULL : arena_copy_string(arena, shape->klass->name)};
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", phrase_number(arena, suspect.count), are_mixed ? " objects such as " : TIMES);
    add_short_class_name(&text, shape);
    add_what_they_hold(&text, accumulations, accumulation, suspect.count, arena);
    suspect.contents = arena_copy_string(arena, buffer_string(&text));
    buffer_free(&text);
    add_holder(accumulations, accumulation, accumulation->largest_place, accumulation->member_route, arena, &suspect);
    add_further_paths(accumulations, accumulation, arena, &suspect);
    if (suspect.holders.count == 1) {
        suspect.holders.items->objects = suspect.count;
        suspect.holders.items->bytes = suspect.bytes;
    }
    return suspect;
}

/* What lies under a holder goes with it, so its references back are no second hold. */
static bool lies_under(const struct ownership *ownership, uint32_t route, uint64_t key) {
    uint32_t place = ownership->place_of[route];
    while (place && ownership->places.items[place].key != key)
        place = ownership->places.items[place].parent;
    return place;
}

void accumulation_find_sharers(const struct accumulations *accumulations, const struct accumulation *accumulation,
                               struct arena *arena, struct suspect *suspect) {
    const struct ownership *ownership = accumulations->ownership;
    const struct routes *routes = &ownership->routes;
    struct route_share *shares = memory_allocate(routes->all.count, sizeof *shares);
    VECTOR_EACH (reference, &routes->second_references) {
        uint32_t from = routes->visits.items[reference->from].route, to = routes->visits.items[reference->to].route;
        if (ownership->places.items[holder_of_route(accumulations, to)].key != accumulation->key ||
            lies_under(ownership, from, accumulation->key))
            continue;
        uint64_t bytes = accumulations->bytes_under[to] / routes->all.items[to].count * reference->weight;
        shares[from] = (struct route_share){from, reference->from, shares[from].objects + reference->weight,
                                            shares[from].bytes + bytes};
    }
    struct holders holders = {0};
    holders_from_shares(ownership, shares, routes->all.count, place_holding, MOST_SHARERS, &holders);
    VECTOR_EACH (holder, &holders.all) {
        if (holder->bytes < accumulation->bytes / SHARER_SHARE)
            continue;
        holder->bytes = MIN_OF(holder->bytes, accumulation->bytes);
        VECTOR_PUSH(&suspect->sharers, holder_copy(arena, holder));
    }
    holders_free(&holders);
    free(shares);
}
