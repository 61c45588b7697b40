#include "analysis/heap/routes.h"

#include "analysis/heap/edge_reader.h"
#include "base/cstring.h"

enum {
    PLURAL = 16, /* Objects on a route, from which they come in numbers. */

    LOOKAHEAD = 12,

    /* These bound the routes of a tangled graph. */
    LONGEST_LOOK_BACK = 64,
    DEEPEST_NESTING = 3,
    FIELDS_KEPT_APART = 4,
    MOST_ROUTES = 1 << 20,
    MOST_UNPLACED_THREAD_LOCALS = 4096,

    WATCHED_ONE_IN = 251,
    ALWAYS_WATCHED_SIZE = 1 << 16,
    REFERRERS_OF_OBJECT = 8,
    REFERRERS_OF_LOADER = 256
};

struct watched {
    uint32_t visit, weight;
    uint32_t room, last_route;
};

struct search {
    struct routes *out;
    struct heap_fence fence;
    struct heap_cursor cursor;
    struct map route_by_step, route_by_field;
    size_t next_visit;
    struct edge_reader reader;

    bool enters_thread_locals;
    visit_list thread_local_entries;
    size_t unplaced_thread_locals;

    struct marks watched_marks;
    struct map watched_by_address;
    VECTOR(struct watched) watched;
};

static uint32_t add_route(struct search *search, struct route route) {
    route.roles = class_roles_of(&search->out->roles, route.shape);
    route.first_visit = search->out->visits.count;
    VECTOR_PUSH(&search->out->all, route);
    return search->out->all.count - 1;
}

static uint32_t route_for_key(struct search *search, struct map *known, uint64_t key, struct route route) {
    uint32_t index = (uintptr_t)map_get(known, key);
    if (!index)
        map_put(known, key, (void *)(uintptr_t)(index = add_route(search, route)));
    return index;
}

/* For a step that has not been taken from this route before. */
static uint32_t choose_route(struct search *search, struct route step) {
    struct route *all = search->out->all.items;
    if (search->out->all.count >= MOST_ROUTES)
        return route_for_key(search, &search->route_by_field, (uintptr_t)step.shape, step);
    if (step.edge != EDGE_FIELD || step.is_thread_local_value)
        return add_route(search, step);
    if (all[step.parent].shape == step.shape && step.shape->kind == SHAPE_INSTANCE)
        return step.parent;
    uint32_t fields = 0, repeats = 0, widest = step.parent, fields_below_widest = 0;
    for (uint32_t at = step.parent, back = 0; at && back < LONGEST_LOOK_BACK; at = all[at].parent, back++) {
        bool is_same = all[at].field == step.field && all[at].shape == step.shape && all[at].owner == step.owner;
        if (is_same && (step.names_holder || (!fields && ++repeats == DEEPEST_NESTING)))
            return at;
        if (all[at].count > all[widest].count) {
            widest = at;
            fields_below_widest = fields;
        }
        if (all[at].edge == EDGE_STATIC || all[at].is_thread_local_value)
            break;
        fields += all[at].names_holder;
    }
    if (!step.names_holder || all[widest].count < PLURAL || fields_below_widest < FIELDS_KEPT_APART)
        return add_route(search, step);
    uint64_t key =
        key_with(key_with(key_with(widest, (uintptr_t)step.owner), (uintptr_t)step.field), (uintptr_t)step.shape);
    return route_for_key(search, &search->route_by_field, key, step);
}

/* ThreadLocals that are held alike count as one. Some are found only later, through their own values. */
static uint64_t thread_local_key(struct search *search, uint64_t thread_local) {
    uintptr_t route = (uintptr_t)map_get(&search->out->route_by_thread_local, thread_local);
    if (route || !thread_local)
        return route;
    return search->unplaced_thread_locals < MOST_UNPLACED_THREAD_LOCALS ? thread_local : UINT64_MAX;
}

static bool is_value_of_entry(const struct shape *entry, uint32_t offset) {
    const struct java_field *field = heap_field_at(entry, offset, false);
    return field && string_equals(field->name, "value");
}

static uint32_t follow_route(struct search *search, uint32_t from, struct edge edge, const struct heap_object *target) {
    struct routes *out = search->out;
    struct visit referrer = out->visits.items[from];
    const struct route *before = &out->all.items[referrer.route];
    uint64_t detail = (uint64_t)(edge.kind <= EDGE_STATIC ? edge.place : 0) << 3 | edge.kind, thread_local = 0;
    bool is_value = before->roles & ROLE_THREAD_LOCAL_ENTRY && edge.kind == EDGE_FIELD &&
                    is_value_of_entry(before->shape, edge.place);
    if (UNLIKELY(is_value)) {
        thread_local = heap_load_field(&search->cursor, referrer.address, before->shape->referent);
        detail = key_with(detail, thread_local_key(search, thread_local));
    }
    if (UNLIKELY(target->shape->kind == SHAPE_MIRROR)) {
        const struct shape *mirrored = heap_mirrored_shape(&search->cursor, target->address);
        detail = key_with(detail, mirrored && mirrored->static_count ? class_name_key(mirrored->klass->name) : 0);
    }
    uint64_t key = key_with(detail << 24 ^ detail >> 40 ^ referrer.route, (uintptr_t)target->shape);
    uint32_t route = (uintptr_t)map_get(&search->route_by_step, key);
    if (LIKELY(route))
        return route;

    struct route step = {.shape = target->shape,
                         .parent = referrer.route,
                         .edge = edge.kind,
                         .is_thread_local_value = is_value,
                         .owner = before->shape,
                         .thread_local = thread_local};
    if (edge.kind == EDGE_STATIC)
        step.owner = heap_mirrored_shape(&search->cursor, referrer.address);
    if (edge.kind <= EDGE_STATIC)
        step.field = heap_field_at(step.owner, edge.place, edge.kind == EDGE_STATIC);
    step.names_holder = is_value || (edge.kind == EDGE_STATIC && step.field) ||
                        class_roles_field_names_holder(&out->roles, step.owner, step.field);
    search->unplaced_thread_locals += thread_local && !map_get(&out->route_by_thread_local, thread_local);
    route = choose_route(search, step);
    map_put(&search->route_by_step, key, (void *)(uintptr_t)route);
    return route;
}

static void watch(struct search *search, const struct heap_object *object, uint32_t weight) {
    VECTOR_PUSH(&search->watched, {search->out->visits.count, weight,
                                   object->shape->is_loader ? REFERRERS_OF_LOADER : REFERRERS_OF_OBJECT, 0});
    map_put(&search->watched_by_address, object->address, (void *)search->watched.count);
    marks_add(&search->watched_marks, object->address);
}

/* How many objects the one at this place on its route is watched for; 0 for most. */
static uint32_t watched_weight(uint32_t place) {
    if (place > WATCHED_ONE_IN)
        return place % WATCHED_ONE_IN ? 0 : WATCHED_ONE_IN;
    uint32_t step = place > PLURAL ? PLURAL : 2;
    return place % step ? 0 : step;
}

static void add_visit(struct search *search, const struct heap_object *object, uint32_t previous, uint32_t index) {
    struct routes *out = search->out;
    struct route *route = &out->all.items[index];
    route->count++;
    route->last_visit = out->visits.count;
    route->bytes += object->shape->is_loaded ? object->size : 0;
    if (UNLIKELY(route->roles & ROLE_THREAD_LOCAL))
        map_put(&out->route_by_thread_local, object->address, (void *)(uintptr_t)index);
    if (UNLIKELY(object->size >= ALWAYS_WATCHED_SIZE || object->shape->is_loader ||
                 (route->count == 1 && route->names_holder && route->roles & ROLE_CONTAINER)))
        watch(search, object, 1);
    else if (UNLIKELY(watched_weight(route->count)))
        watch(search, object, watched_weight(route->count));
    VECTOR_PUSH(&out->visits, {object->address, previous, index});
}

static void note_second_reference(struct search *search, uint32_t from, uint64_t address) {
    struct watched *watched = &search->watched.items[(uintptr_t)map_get(&search->watched_by_address, address) - 1];
    uint32_t route = search->out->visits.items[from].route;
    if (!watched->room || watched->last_route == route || search->out->all.items[route].shape->kind == SHAPE_MIRROR)
        return;
    watched->room--;
    watched->last_route = route;
    VECTOR_PUSH(&search->out->second_references, {from, watched->visit, watched->weight});
}

static void marks_prefetch(const struct marks *marks, uint64_t address) {
    uint64_t offset = address - marks->low;
    const struct granule *granule = marks_granule_at(marks, offset);
    if (granule)
        __builtin_prefetch(&granule->bits[offset / 8 / 64 % GRANULE_WORDS]);
}

static void follow_edges(void *context, const struct read_edge *edges, size_t count) {
    struct search *search = context;
    struct routes *out = search->out;
    for (size_t i = 0; i < count && out->visits.count < FROM_ROOT; i++) {
        const struct read_edge *each = &edges[i];
        struct heap_object object = {.address = each->edge.target, .size = each->size, .shape = each->shape};
        if (i + LOOKAHEAD < count && each[LOOKAHEAD].shape)
            marks_prefetch(&out->marks, each[LOOKAHEAD].edge.target);
        if (marks_have(&out->marks, object.address)) {
            if (marks_have(&search->watched_marks, object.address))
                note_second_reference(search, each->from, object.address);
        } else if (object.shape) {
            marks_add(&out->marks, object.address);
            add_visit(search, &object, each->from, follow_route(search, each->from, each->edge, &object));
        } else {
            out->heap->broken_references++;
        }
    }
}

static void expand(struct search *search, uint32_t index) {
    struct routes *out = search->out;
    struct visit visit = out->visits.items[index];
    const struct route *route = &out->all.items[visit.route];
    if (route->shape->is_plain && route->shape->kind != SHAPE_OBJECT_ARRAY && !route->shape->reference_count)
        return;
    if (UNLIKELY(search->fence.stops) && search->fence.stops(search->fence.context, route->shape->klass))
        return;
    if (UNLIKELY(route->roles & ROLE_THREAD_LOCAL_ENTRY && !search->enters_thread_locals)) {
        VECTOR_PUSH(&search->thread_local_entries, index);
        return;
    }
    struct heap_object object = {.address = visit.address, .size = route->shape->size, .shape = route->shape};
    if (object.shape->kind == SHAPE_INSTANCE || heap_object_at(&search->cursor, visit.address, &object))
        edge_reader_add(&search->reader, &object, index);
}

static bool has_next_visit(struct search *search) {
    if (search->next_visit == search->out->visits.count)
        edge_reader_flush(&search->reader);
    return search->next_visit < search->out->visits.count;
}

static void expand_listed(struct search *search, visit_list *list) {
    VECTOR_EACH (visit, list)
        expand(search, *visit);
    VECTOR_FREE(list);
}

static void finish_stage(struct search *search) {
    const struct routes *out = search->out;
    visit_list plural = {0};
    for (; has_next_visit(search); search->next_visit++) {
        if (out->all.items[out->visits.items[search->next_visit].route].count < PLURAL)
            expand(search, search->next_visit);
        else
            VECTOR_PUSH(&plural, search->next_visit);
    }
    expand_listed(search, &plural);
    for (; has_next_visit(search); search->next_visit++)
        expand(search, search->next_visit);
}

static void enter_root(struct search *search, const struct root *root, const struct heap_object *object) {
    struct routes *out = search->out;
    uint64_t key = key_with(out->all.count < MOST_ROUTES ? root_key(out->roots, root) : 0, (uintptr_t)object->shape);
    struct route route = {.shape = object->shape, .edge = EDGE_HELD, .names_holder = true};
    if (out->visits.count < FROM_ROOT)
        add_visit(search, object, FROM_ROOT + (root - out->roots->all.items),
                  route_for_key(search, &search->route_by_step, key, route));
}

static void search_in_stages(struct search *search) {
    struct routes *out = search->out;
    const struct roots *roots = out->roots;
    struct heap_object object;
    /* A live thread or a lasting class needs no holder, so no route passes through one. */
    bool *is_reserved = memory_allocate(roots->all.count, sizeof *is_reserved);
    uint8_t *stages = memory_allocate(roots->all.count, sizeof *stages);
    for (size_t i = 0; i < roots->all.count; i++) {
        const struct root *root = &roots->all.items[i];
        stages[i] = root_stage(roots, root);
        is_reserved[i] = (root->kind == ROOT_THREAD || root->kind == ROOT_CLASS) &&
                         marks_visit(&out->marks, &search->cursor, root->object, &object, heap_object_at);
    }
    for (enum stage stage = STAGE_STATICS; stage <= STAGE_REST; stage++) {
        /* Of a thread's frames, the oldest is the likeliest owner. */
        bool is_backwards = stage == STAGE_OWN_FRAMES || stage == STAGE_LIBRARY_FRAMES;
        for (size_t turn = 0; turn < roots->all.count; turn++) {
            size_t i = is_backwards ? roots->all.count - 1 - turn : turn;
            uint64_t address = roots->all.items[i].object;
            if (stages[i] == stage &&
                (is_reserved[i] ? heap_object_at(&search->cursor, address, &object)
                                : marks_visit(&out->marks, &search->cursor, address, &object, heap_object_at)))
                enter_root(search, &roots->all.items[i], &object);
        }
        if (stage == STAGE_THREAD_LOCALS) {
            search->enters_thread_locals = true;
            expand_listed(search, &search->thread_local_entries);
        }
        finish_stage(search);
    }
    free(is_reserved);
    free(stages);
}

struct error *routes_find(struct heap *heap, enum reach reach, struct heap_fence fence, struct routes *out) {
    *out = (struct routes){.heap = heap, .roots = heap_roots(heap), .reach = reach, .roles.heap = heap};
    struct search search = {
        .out = out,
        .fence = fence,
        .cursor.heap = heap,
        .reader = {.heap = heap, .marks = &out->marks, .reach = reach, .take = follow_edges, .context = &search}};
    marks_open(&out->marks, heap);
    marks_open(&search.watched_marks, heap);
    VECTOR_PUSH(&out->all, {0});
    progress_begin("Searching from the roots", 0);
    /* An earlier search has met the same ones. */
    uint64_t broken_before = heap->broken_references;
    heap->broken_references = 0;
    search_in_stages(&search);
    heap->broken_references = MAX_OF(heap->broken_references, broken_before);
    progress_end();
    edge_reader_free(&search.reader);
    marks_close(&search.watched_marks);
    map_free(&search.watched_by_address);
    VECTOR_FREE(&search.watched);
    map_free(&search.route_by_step);
    map_free(&search.route_by_field);
    heap_cursor_free(&search.cursor);
    return out->visits.count < FROM_ROOT
               ? NULL
               : error_new(ERROR_UNSUPPORTED, "the heap has more than 2^30 reachable objects, too many to find their "
                                              "holders; use `jloupe histo`");
}

void routes_free(struct routes *routes) {
    class_roles_free(&routes->roles);
    marks_close(&routes->marks);
    VECTOR_FREE(&routes->visits);
    VECTOR_FREE(&routes->all);
    VECTOR_FREE(&routes->second_references);
    map_free(&routes->route_by_thread_local);
}

const struct root *routes_root_of(const struct routes *routes, uint32_t visit) {
    while (visit < FROM_ROOT)
        visit = routes->visits.items[visit].previous;
    return &routes->roots->all.items[visit - FROM_ROOT];
}

/* A route's visits mostly lie close together, so the stretches between those of the wanted routes are skipped. */
visit_list routes_list_visits_on(const struct routes *routes, const bool *is_wanted) {
    visit_list visits = {0};
    for (uint32_t i = 1, next = 0; i < routes->all.count; i++) {
        const struct route *route = &routes->all.items[i];
        for (next = MAX_OF(next, route->first_visit); is_wanted[i] && next <= route->last_visit; next++) {
            if (is_wanted[routes->visits.items[next].route])
                VECTOR_PUSH(&visits, next);
        }
    }
    return visits;
}

visit_list routes_list_visits(const struct routes *routes, const bool *is_wanted_shape) {
    bool *is_wanted = memory_allocate(routes->all.count, sizeof *is_wanted);
    for (size_t i = 1; i < routes->all.count; i++)
        is_wanted[i] = routes->all.items[i].shape->is_loaded && is_wanted_shape[routes->all.items[i].shape->index];
    visit_list visits = routes_list_visits_on(routes, is_wanted);
    free(is_wanted);
    return visits;
}
