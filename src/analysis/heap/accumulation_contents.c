/* What accumulates under one holder, and who else holds it. */
#include "analysis/heap/accumulations.h"
#include "analysis/heap/bounds.h"
#include "analysis/phrases.h"
#include "base/cstring.h"

enum {
    PATH_SHARE = 10, /* One in this many bytes. */
    MOST_CLASSES_IN_CHAIN = 4,
    MOST_PATHS = 3,
    MOST_SHARERS = 3,
    SHARER_SHARE = 4,
    FEWEST_MIXED_MEMBERS = 16
};

/* A map's values lie on several routes, as do the same classes of several loaders. */
static bool are_alike(const struct ownership *ownership, uint32_t a, uint32_t b) {
    const struct route *first = &ownership->routes.all.items[a], *second = &ownership->routes.all.items[b];
    return ownership->places.items[ownership->place_of[a]].key == ownership->places.items[ownership->place_of[b]].key &&
           string_equals_or_null(first->field ? first->field->name : NULL,
                                 second->field ? second->field->name : NULL) &&
           (first->shape == second->shape ||
            class_name_key(first->shape->klass->name) == class_name_key(second->shape->klass->name));
}

static uint64_t count_alike(const struct accumulations *accumulations, const struct accumulation *accumulation,
                            uint32_t route) {
    uint64_t count = 0;
    for (uint32_t i = accumulation->last_route; i; i = accumulations->next_route[i])
        count +=
            are_alike(accumulations->ownership, i, route) ? accumulations->ownership->routes.all.items[i].count : 0;
    return count;
}

/* With the members that the search has reached by another way first. It reads the collections again. */
static uint64_t count_all_members(const struct accumulations *accumulations, const struct accumulation *accumulation) {
    const struct routes *routes = &accumulations->ownership->routes;
    const struct route **members_under = memory_allocate(routes->all.count, sizeof(struct route *));
    for (uint32_t i = accumulation->last_route; i; i = accumulations->next_route[i]) {
        if (are_alike(accumulations->ownership, i, accumulation->member_route))
            members_under[routes->all.items[i].parent] = &routes->all.items[i];
    }
    struct heap_cursor cursor = {.heap = routes->heap};
    struct marks seen;
    uint64_t count = 0;
    marks_open(&seen, routes->heap);
    VECTOR_EACH (visit, &routes->visits) {
        const struct route *members = members_under[visit->route];
        struct heap_object object, member;
        struct edge edge;
        if (!members || !heap_object_at(&cursor, visit->address, &object))
            continue;
        for (uint32_t position = 0; heap_next_edge(&cursor, &object, routes->reach, &position, &edge);) {
            count += edge.kind == members->edge && (!members->field || edge.place == members->field->offset) &&
                     marks_have(&routes->marks, edge.target) &&
                     marks_visit(&seen, &cursor, edge.target, &member, heap_object_at) &&
                     member.shape == members->shape;
        }
    }
    marks_close(&seen);
    heap_cursor_free(&cursor);
    free(members_under);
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
                       uint32_t place, uint32_t route, struct arena *arena, struct leak_suspect *suspect) {
    const struct routes *routes = &accumulations->ownership->routes;
    struct holder holder = {.objects = routes->all.items[route].count,
                            .bytes = accumulations->held_bytes[place],
                            .example = routes->visits.items[routes->all.items[route].first_visit].address};
    place_describe(accumulations->ownership, place, accumulation->threads, &(struct route_share){.route = route}, arena,
                   &holder);
    VECTOR_PUSH(&suspect->holders, holder);
}

/* The same field can fill up under different roots. Threads and loaders only repeat the first path. */
static void add_further_paths(const struct accumulations *accumulations, const struct accumulation *accumulation,
                              struct arena *arena, struct leak_suspect *suspect) {
    const struct ownership *ownership = accumulations->ownership;
    for (uint32_t i = accumulation->last_route; i && suspect->holders.count < MOST_PATHS;
         i = accumulations->next_route[i]) {
        uint32_t index = ownership->place_of[i];
        const struct place *place = &ownership->places.items[index];
        bool are_mixed;
        if (place->route == i && place->kind == PLACE_FIELD && index != accumulation->largest_place &&
            accumulations->held_bytes[index] > accumulation->bytes / PATH_SHARE)
            add_holder(accumulations, accumulation, index, find_members(accumulations, accumulation, index, &are_mixed),
                       arena, suspect);
    }
}

/* What lies under a holder goes with it, so its references back are no second hold. */
static bool lies_under(const struct ownership *ownership, uint32_t route, uint64_t key) {
    uint32_t place = ownership->place_of[route];
    while (place && ownership->places.items[place].key != key)
        place = ownership->places.items[place].parent;
    return place;
}

/* A root is no reference that the search follows, so a second static field with the same value is looked for here. */
static void add_static_sharer(const struct accumulations *accumulations, const struct accumulation *accumulation,
                              struct arena *arena, struct leak_suspect *suspect) {
    const struct routes *routes = &accumulations->ownership->routes;
    const struct route *entry =
        &routes->all.items[accumulations->ownership->places.items[accumulation->largest_place].route];
    const struct visit *visit = &routes->visits.items[entry->first_visit];
    if (entry->parent || entry->count > 1)
        return;
    for (const struct root *root = routes_root_of(routes, entry->first_visit) + 1;
         root <= VECTOR_LAST(&routes->roots->all) && root->kind == ROOT_STATIC; root++) {
        if (root->object == visit->address && suspect->sharers.count < MOST_SHARERS)
            VECTOR_PUSH(&suspect->sharers, static_holder(routes, root, accumulation->bytes, arena));
    }
}

static void find_sharers(const struct accumulations *accumulations, const struct accumulation *accumulation,
                         struct arena *arena, struct leak_suspect *suspect) {
    const struct ownership *ownership = accumulations->ownership;
    const struct routes *routes = &ownership->routes;
    struct route_share *shares = memory_allocate(routes->all.count, sizeof *shares);
    VECTOR_EACH (reference, &routes->second_references) {
        uint32_t from = routes->visits.items[reference->from].route, to = routes->visits.items[reference->to].route;
        if (ownership->places.items[accumulations->holder_of[ownership->place_of[to]]].key != accumulation->key ||
            lies_under(ownership, from, accumulation->key))
            continue;
        uint64_t bytes = accumulations->bytes_under[to] / routes->all.items[to].count * reference->weight;
        shares[from] = (struct route_share){from, reference->from, shares[from].objects + reference->weight,
                                            shares[from].bytes + bytes, routes->all.items[to].shape};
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

/* Of the collection that has the members. The limits of many add up to no limit. */
static double find_fullness(const struct accumulations *accumulations, const struct accumulation *accumulation) {
    const struct ownership *ownership = accumulations->ownership;
    const struct routes *routes = &ownership->routes;
    double fullness = 0;
    if (accumulations->held_bytes[accumulation->largest_place] < accumulation->bytes)
        return 0;
    for (uint32_t at = accumulation->member_route;
         fullness == 0 && ownership->place_of[at] == accumulation->largest_place; at = routes->all.items[at].parent) {
        const struct route *route = &routes->all.items[at];
        if (route->count == 1 && route->roles & ROLE_CONTAINER)
            fullness = bound_read_fullness(routes->heap->objects, routes->visits.items[route->first_visit].address);
    }
    return fullness;
}

struct leak_suspect accumulation_describe(const struct accumulations *accumulations, struct accumulation *accumulation,
                                          bool is_suspect, struct arena *arena) {
    const struct ownership *ownership = accumulations->ownership;
    const struct place *place = &ownership->places.items[accumulation->largest_place];
    bool are_mixed;
    accumulation->member_route = find_members(accumulations, accumulation, accumulation->largest_place, &are_mixed);
    const struct shape *shape = ownership->routes.all.items[accumulation->member_route].shape;
    struct leak_suspect suspect = {
        .kind = place->kind == PLACE_THREAD_LOCAL ? SUSPECT_THREAD_LOCAL : SUSPECT_ACCUMULATION,
        .bytes = accumulation->bytes,
        .count = are_mixed ? place->members : count_alike(accumulations, accumulation, accumulation->member_route),
        .class_name = are_mixed ? NULL : arena_copy_string(arena, shape->klass->name)};
    if (is_suspect && suspect.count < place->members) {
        uint64_t all = count_all_members(accumulations, accumulation);
        suspect.count = MAX_OF(suspect.count, all);
    }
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
    if (is_suspect) {
        add_static_sharer(accumulations, accumulation, arena, &suspect);
        find_sharers(accumulations, accumulation, arena, &suspect);
        suspect.fullness = find_fullness(accumulations, accumulation);
    }
    return suspect;
}
