/* Places and routes in words. */
#include "analysis/heap/places.h"
#include "analysis/phrases.h"
#include "analysis/wording.h"
#include "base/text.h"

enum {
    FIRST_STEPS_SHOWN = 1,
    LAST_STEPS_SHOWN = 5
};

static void add_lasting_class_name(struct buffer *text, const struct shape *shape) {
    struct buffer name = {0};
    buffer_append(&name, shape->klass->name, class_name_lasting_length(shape->klass->name));
    add_class_name(text, buffer_string(&name), -1);
    buffer_free(&name);
}

void add_short_class_name(struct buffer *text, const struct shape *shape) {
    struct buffer name = {0};
    add_lasting_class_name(&name, shape);
    const char *dot = strrchr(buffer_string(&name), '.');
    buffer_add_string(text, dot ? dot + 1 : name.data);
    buffer_free(&name);
}

static void add_field(struct buffer *text, const struct java_field *field) {
    buffer_add_char(text, '.');
    text_add_escaped(text, field ? field->name : "?");
}

static void add_threads(struct buffer *text, const struct routes *routes, const struct root *root, uint64_t count) {
    struct arena arena = {0};
    const struct java_thread *thread = &routes->roots->threads.threads.items[root->thread];
    const char *noun = thread->kind == THREAD_VIRTUAL ? "virtual thread" : "thread";
    buffer_add_string(text, count > 1 ? phrase_count(&arena, count, noun) : noun);
    if (*thread->name) {
        buffer_add_string(text, count > 1 ? " such as " : " ");
        add_quoted_name(text, thread);
    } else if (count <= 1) {
        buffer_printf(text, " #%lld", (long long)thread->id);
    }
    arena_free(&arena);
}

static void add_route_name(struct buffer *text, const struct routes *routes, const struct route *route) {
    const struct root *root = route->parent ? NULL : routes_root_of(routes, route->first_visit);
    if (root && root->kind != ROOT_STATIC) {
        add_root(text, routes->roots, root);
        return;
    }
    add_lasting_class_name(text, root ? root->owner : route->owner);
    add_field(text, root ? heap_field_at(root->owner, root->offset, true) : route->field);
}

static void add_place_name(struct buffer *text, const struct ownership *ownership, const struct place *place,
                           uint64_t threads) {
    const struct routes *routes = &ownership->routes;
    const struct route *route = &routes->all.items[place->route];
    if (place->fields_from_static) {
        add_place_name(text, ownership, &ownership->places.items[place->parent], 0);
        add_field(text, route->field);
    } else if (place->kind == PLACE_THREAD_LOCAL) {
        bool is_direct;
        uint32_t holder = place_route_of_thread_local(ownership, route, &is_direct);
        buffer_add_string(text, !holder ? "abandoned ThreadLocals" : is_direct ? "ThreadLocal " : "ThreadLocals");
        if (holder) {
            buffer_add_string(text, is_direct ? "" : " (kept in ");
            add_route_name(text, routes, &routes->all.items[holder]);
            buffer_add_string(text, is_direct ? "" : ")");
        }
        buffer_add_string(text, threads ? " of " : "");
    } else if (place->kind != PLACE_THREAD) {
        add_route_name(text, routes, route);
    }
    if (threads)
        add_threads(text, routes, routes_root_of(routes, route->first_visit), threads);
}

static bool is_step_shown(const struct routes *routes, const struct route *route) {
    return route->edge == EDGE_STATIC || route->edge == EDGE_CLASS || route->edge == EDGE_IN_FRAME ||
           (route->field && !(routes->all.items[route->parent].roles & ROLE_CONTAINER));
}

static void add_step(struct buffer *text, const struct route *route) {
    if (route->edge == EDGE_CLASS) {
        add_short_class_name(text, route->owner);
        buffer_add_string(text, ".getClass()");
    } else if (route->edge == EDGE_IN_FRAME) {
        buffer_add_string(text, "a local");
    } else {
        buffer_add_string(text, route->edge == EDGE_STATIC ? "static " : "");
        add_short_class_name(text, route->owner);
        add_field(text, route->field);
    }
}

static void add_path(struct buffer *text, const struct routes *routes, const struct route_share *end) {
    VECTOR(const struct route *) steps = {0};
    const struct route *last = &routes->all.items[end->route], *route = last;
    for (; route->parent; route = &routes->all.items[route->parent]) {
        if (is_step_shown(routes, route))
            VECTOR_PUSH(&steps, route);
    }
    VECTOR_REVERSE(&steps);
    add_root(text, routes->roots, routes_root_of(routes, route->first_visit));
    for (size_t i = 0; i < steps.count; i++) {
        size_t left_out = i == FIRST_STEPS_SHOWN ? LESS_BY(steps.count - i, LAST_STEPS_SHOWN) : 0;
        if (left_out > 1) {
            buffer_printf(text, ARROW "(%zu more)", left_out);
            i += left_out;
        }
        buffer_add_string(text, ARROW);
        add_step(text, steps.items[i]);
    }
    if (!end->target || !(last->roles & ROLE_CONTAINER)) {
        buffer_add_string(text, ARROW);
        add_short_class_name(text, last->shape);
    }
    if (end->target) {
        buffer_add_string(text, ARROW);
        add_short_class_name(text, end->target);
    }
    VECTOR_FREE(&steps);
}

void place_describe(const struct ownership *ownership, uint32_t place, uint64_t threads, const struct route_share *end,
                    struct arena *arena, struct holder *out) {
    struct buffer text = {0};
    out->key = ownership->places.items[place].key;
    add_place_name(&text, ownership, &ownership->places.items[place], threads);
    out->name = arena_copy_string(arena, buffer_string(&text));
    text.length = 0;
    add_path(&text, &ownership->routes, end);
    out->path = arena_copy_string(arena, buffer_string(&text));
    buffer_free(&text);
}

struct holder static_holder(const struct routes *routes, const struct root *root, uint64_t bytes, struct arena *arena) {
    struct buffer text = {0};
    add_root(&text, routes->roots, root);
    const char *path = arena_copy_string(arena, buffer_string(&text));
    buffer_free(&text);
    return (struct holder){.name = path + strlen("static "),
                           .path = path,
                           .key = root_key(routes->roots, root),
                           .objects = 1,
                           .bytes = bytes,
                           .example = root->object};
}
