#include "debugger/breakpoints/classes.h"

#include "base/cstring.h"
#include "base/log.h"
#include "debugger/breakpoints/counts.h"
#include "debugger/breakpoints/kinds/exceptions.h"
#include "debugger/breakpoints/kinds/lines.h"
#include "debugger/breakpoints/kinds/members.h"
#include "debugger/breakpoints/names.h"
#include "debugger/breakpoints/requests.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/program/class_names.h"
#include "debugger/program/class_search.h"
#include "debugger/session/session.h"

#include <assert.h>

static struct reply *request_watch(struct debugger *debugger, enum jdwp_modifier_kind kind, const char *pattern) {
    struct jdwp_modifier modifier = {.kind = kind, .pattern = pattern};
    return session_request(debugger,
                           (struct jdwp_request){JDWP_EVENT_CLASS_PREPARE, JDWP_SUSPEND_EVENT_THREAD, 1, &modifier});
}

static struct error *await_watch(struct debugger *debugger, struct point *point, struct reply *reply) {
    int32_t request;
    TRY(await_request(debugger, reply, &request));
    VECTOR_PUSH(&point->watchers, request);
    map_put(&debugger->point_by_request, (uint32_t)request, point);
    return NULL;
}

static struct error *watch(struct debugger *debugger, struct point *point, enum jdwp_modifier_kind kind,
                           const char *pattern) {
    return await_watch(debugger, point, request_watch(debugger, kind, pattern));
}

/* The class of a Scala object, or of a file's top level, can load without a namesake. All share one round trip. */
static struct error *watch_for_name(struct debugger *debugger, struct point *point, const char *name) {
    static const char *const endings[] = {"", "$", "$package$", "Kt"};
    struct reply *replies[COUNT_OF(endings)];
    size_t count = point->member ? COUNT_OF(endings) : 1;
    for (size_t i = 0; i < count; i++)
        replies[i] =
            request_watch(debugger, JDWP_MODIFIER_CLASS_MATCH, arena_printf(&point->arena, "*%s%s", name, endings[i]));
    struct error *first = NULL;
    for (size_t i = 0; i < count; i++) {
        struct error *error = await_watch(debugger, point, replies[i]);
        error_free(first ? error : NULL); /* One speaks for those after it. */
        first = first ? first : error;
    }
    return first;
}

static struct error *watch_for_classes(struct debugger *debugger, struct point *point) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    const char *last = point_simple_name(point);
    if (spec->kind == BREAKPOINT_FILE_LINE) {
        /* So that one that is compiled without the name of its source gets an explanation. */
        TRY(watch(debugger, point, JDWP_MODIFIER_CLASS_MATCH, arena_printf(&point->arena, "*%s", last)));
        /* Gradle gives a build script its whole path for a name. */
        const char *any = string_ends_with(spec->target, ".gradle") ? "*" : "";
        return watch(debugger, point, JDWP_MODIFIER_SOURCE_NAME_MATCH,
                     arena_printf(&point->arena, "%s%s", any, path_last_part(spec->target)));
    }
    /* A nested class can load before the one around it, and no pattern has two stars. */
    if (spec->kind == BREAKPOINT_CLASS_LINE)
        TRY(watch(debugger, point, JDWP_MODIFIER_SOURCE_NAME_MATCH, arena_printf(&point->arena, "%s.*", last)));
    /* A number may stand between a local class and the one around it. */
    const char *dollar = strrchr(last, '$'), *own = dollar && dollar[1] ? dollar + 1 : last;
    return watch_for_name(debugger, point, own);
}

static struct error *find_sites(struct debugger *debugger, struct point *point, struct class *class) {
    switch (point->shown.spec.kind) {
    case BREAKPOINT_METHOD:
        return point_find_method(debugger, point, class);
    case BREAKPOINT_FIELD:
        return point_find_field(debugger, point, class);
    case BREAKPOINT_EXCEPTION:
        return point_find_exception(debugger, point, class);
    default:
        return point_find_line(debugger, point, class);
    }
}

static struct error *consider(struct debugger *debugger, struct point *point, struct class *class) {
    enum breakpoint_kind kind = point->shown.spec.kind;
    bool is_named;
    TRY(point_names_class(debugger, point, class, &is_named));
    if (!is_named || class_list_has(&point->seen, class))
        return NULL;
    if (!point->seen.count)
        point->shown.problem = NULL;
    VECTOR_PUSH(&point->seen, class);
    session_hold_if_instrumented(debugger);
    if (point->member)
        TRY(class_load_source_name(debugger, class));
    bool has_companions =
        point->member && (class_is_written_in(class, ".scala") || class_is_written_in(class, ".kt") ||
                          (class->tag == JDWP_TYPE_TAG_INTERFACE && class_is_written_in(class, ".groovy")));
    point->shown.awaits_class = has_companions;
    if ((kind == BREAKPOINT_CLASS_LINE || has_companions) && class_name_matches(point->class_name, class->name))
        TRY(watch(debugger, point, JDWP_MODIFIER_CLASS_MATCH, arena_printf(&point->arena, "%s$*", class->name)));
    return find_sites(debugger, point, class);
}

static struct error *finish_resolving(struct debugger *debugger, struct point *point) {
    if (!point->sites.count && point->seen.count && point_is_of_line(point))
        TRY(point_move_line(debugger, point));
    point->shown.is_resolved = point->sites.count;
    if (point->sites.count)
        point->shown.problem = NULL;
    LOG("breakpoint %d has %zu sites in %zu classes; problem: %s", point_number(debugger, point), point->sites.count,
        point->seen.count, point->shown.problem ? point->shown.problem : "none");
    return point_arm(debugger, point);
}

static struct error *consider_all(struct debugger *debugger, struct point *point, const class_list *classes) {
    VECTOR_EACH (class, classes)
        ask_whether_named(debugger, point, *class);
    VECTOR_EACH (class, classes)
        TRY(consider(debugger, point, *class));
    return finish_resolving(debugger, point);
}

struct error *point_resolve(struct debugger *debugger, struct point *point) {
    if (!point->shown.spec.target) {
        TRY(point_find_exception(debugger, point, NULL));
        return finish_resolving(debugger, point);
    }
    /* In this order no class falls between the two. */
    TRY(watch_for_classes(debugger, point));
    class_list classes = {0};
    struct error *error = classes_loaded(debugger, &classes);
    if (!error)
        error = consider_all(debugger, point, &classes);
    VECTOR_FREE(&classes);
    return error;
}

void point_take_prepared_class(struct debugger *debugger, const struct jvm_event *prepared) {
    struct point *point = map_get(&debugger->point_by_request, (uint32_t)prepared->request);
    if (!point)
        return;
    struct class *class = class_of_id(debugger, prepared->location.tag, prepared->location.type);
    class_set_signature(debugger, class, prepared->signature);
    size_t sites = point->sites.count, seen = point->seen.count;
    const char *problem = point->shown.problem;
    struct error *error = consider(debugger, point, class);
    if (!error && point->seen.count > seen)
        error = finish_resolving(debugger, point);
    const char *now = point->shown.problem;
    if (error || point->sites.count != sites || (now && !(problem && string_equals(problem, now))))
        point_announce(debugger, point, error);
}

const struct class *point_class_among(const struct point *point, const class_list *classes) {
    VECTOR_EACH (site, &point->sites) {
        if (site->kind == JDWP_EVENT_BREAKPOINT && class_list_has(classes, site->class))
            return site->class;
    }
    return NULL;
}

static bool has_code_in(const struct point *point, const class_list *classes) {
    bool has_code = point_class_among(point, classes);
    if (point_is_of_line(point) || point->shown.spec.kind == BREAKPOINT_METHOD)
        VECTOR_EACH (seen, &point->seen)
            has_code |= class_list_has(classes, *seen);
    return has_code;
}

static uint64_t hash_text(const char *text) {
    return text ? hash_bytes(text, strlen(text)) : 0;
}

static uint64_t hash_of_shown(const struct point *point) {
    uint64_t look = hash_text(point->shown.problem);
    for (size_t i = 0; i < point->shown.place_count; i++)
        look += hash_word(hash_text(point->shown.places[i].method_name) + point->shown.places[i].line);
    return look;
}

static void drop_sites(struct debugger *debugger, struct point *point, const class_list *classes) {
    point->has_dropped_sites = true;
    point->shown_hash_before = hash_of_shown(point);
    /* Tallies are retired, and not renewed, since nothing may be requested yet. */
    point_report_error(debugger, point,
                       point->tally_length ? point_disarm(debugger, point) : point_end_shortcut(debugger, point));
    size_t kept = 0;
    VECTOR_EACH (site, &point->sites) {
        if (point->moved_in || (site->kind == JDWP_EVENT_BREAKPOINT && class_list_has(classes, site->class)))
            point_retire_site(debugger, point, site);
        else
            point->sites.items[kept++] = *site;
    }
    point->sites.count = kept;
    point->shown.place_count = 0;
    point->moved_in = NULL;
}

void points_drop_sites(struct debugger *debugger, const class_list *classes) {
    assert(debugger->holds_jvm);
    VECTOR_EACH (point, &debugger->points) {
        if (has_code_in(*point, classes))
            drop_sites(debugger, *point, classes);
    }
}

static struct error *plant_again(struct debugger *debugger, struct point *point) {
    if (!point->shown.spec.target)
        TRY(point_find_exception(debugger, point, NULL));
    VECTOR_EACH (class, &point->seen)
        TRY(find_sites(debugger, point, *class));
    return finish_resolving(debugger, point);
}

void points_plant_again(struct debugger *debugger, bool is_announced) {
    assert(debugger->holds_jvm);
    VECTOR_EACH (each, &debugger->points) {
        struct point *point = *each;
        if (!point->has_dropped_sites)
            continue;
        point->has_dropped_sites = false;
        struct error *error = plant_again(debugger, point);
        if (error || is_announced || hash_of_shown(point) != point->shown_hash_before)
            point_announce(debugger, point, error);
    }
}
