/* The list of breakpoints. */
#include "base/cstring.h"
#include "debugger/breakpoints/point.h"
#include "debugger/control/events.h"
#include "debugger/redefinition/watch.h"
#include "jdwp/extension.h"

static const char *keep(struct point *point, const char *text) {
    return text ? arena_copy_text(&point->arena, text, strlen(text)) : NULL;
}

static struct error *split_member(struct point *point) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    bool is_method = spec->kind == BREAKPOINT_METHOD;
    char *name = arena_copy_text(&point->arena, spec->target, strlen(spec->target));
    char *open = is_method ? strchr(name, '(') : NULL;
    if (open) {
        if (!string_ends_with(open, ")"))
            return error_new(ERROR_USAGE, "the parameters in %s must end with a parenthesis", spec->target);
        open[strlen(open) - 1] = '\0';
        *open = '\0';
        point->parameters = open + 1;
    }
    char *dot = strrchr(name, '.');
    if (!dot || dot == name || !dot[1])
        return error_new(ERROR_USAGE, "%s is not of the form Class.%s", spec->target, is_method ? "method" : "field");
    *dot = '\0';
    point->class_name = name;
    point->member = dot + 1;
    return NULL;
}

static struct error *parse_target(struct point *point) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    if (spec->kind == BREAKPOINT_EXCEPTION ? spec->target && !*spec->target : !spec->target || !*spec->target)
        return error_new(ERROR_USAGE, "a breakpoint needs a place");
    if (spec->kind == BREAKPOINT_METHOD || spec->kind == BREAKPOINT_FIELD)
        TRY(split_member(point));
    else if (spec->kind != BREAKPOINT_FILE_LINE)
        point->class_name = spec->target;
    if (point->class_name && (strpbrk(point->class_name, " \t*/()[];") || string_ends_with(point->class_name, ".")))
        return error_new(ERROR_USAGE, "\"%s\" is not the name of a class", point->class_name);
    if (point_is_of_line(point) && spec->line < 1)
        return error_new(ERROR_USAGE, "lines are counted from 1");
    if (spec->kind == BREAKPOINT_FIELD && !spec->on_read && !spec->on_write)
        return error_new(ERROR_USAGE, "a watchpoint needs reads or writes to watch");
    if (spec->kind == BREAKPOINT_EXCEPTION && !spec->on_caught && !spec->on_uncaught)
        return error_new(ERROR_USAGE, "a catchpoint needs caught or uncaught exceptions");
    return NULL;
}

/* Says in which text the fault is. */
static struct error *locate_fault(struct error *error, const char *what, size_t column) {
    struct error *located = error_new(error->kind, "in the %s, at column %zu: %s", what, column, error->message);
    error_free(error);
    return located;
}

/* Changes nothing on failure. */
static struct error *set_filters(struct point *point, const char *condition, const char *hits) {
    condition = condition && *condition ? condition : NULL;
    hits = hits && *hits ? hits : NULL;
    struct hit_rule rule;
    struct expr *parsed = NULL;
    size_t column = 0;
    TRY(hit_rule_parse(hits, &rule));
    struct error *error = condition ? expr_parse(condition, &parsed, &column) : NULL;
    if (error)
        return locate_fault(error, "condition", column);
    expr_free(point->condition);
    point->condition = parsed;
    point->late_call_count = 0;
    point->warnings.count = 0;
    point->rule = rule;
    point->shown.spec.condition = keep(point, condition);
    point->shown.spec.hits = keep(point, hits);
    return NULL;
}

static struct error *set_message(struct point *point, const char *message) {
    size_t column = 0;
    point->shown.spec.message = message && *message ? keep(point, message) : NULL;
    struct error *error =
        point->shown.spec.message ? expr_split_message(message, &point->arena, &point->message, &column) : NULL;
    if (error)
        return locate_fault(error, "message", column);
    point->parts = arena_allocate(&point->arena, point->message.count, sizeof *point->parts);
    for (size_t i = 0; i < point->message.count; i++) {
        if (point->message.parts[i].is_expression)
            TRY(expr_parse(point->message.parts[i].text, &point->parts[i], NULL));
    }
    return NULL;
}

static void point_free(struct debugger *debugger, struct point *point) {
    VECTOR_EACH (site, &point->sites)
        point_retire_site(debugger, point, site);
    point_forget_retired(debugger, point, false);
    VECTOR_FREE(&point->retired);
    VECTOR_EACH (watcher, &point->watchers)
        session_clear_request(debugger, JDWP_EVENT_CLASS_PREPARE, watcher);
    VECTOR_FREE(&point->watchers);
    VECTOR_FREE(&point->seen);
    VECTOR_FREE(&point->sites);
    VECTOR_FREE(&point->places);
    VECTOR_FREE(&point->warnings);
    for (size_t i = 0; i < point->message.count; i++)
        expr_free(point->parts[i]);
    expr_free(point->condition);
    arena_free(&point->arena);
    free(point);
}

void points_free(struct debugger *debugger) {
    VECTOR_EACH (point, &debugger->points)
        point_free(debugger, *point);
    VECTOR_FREE(&debugger->points);
    map_free(&debugger->point_by_request);
}

/* A name without its package may yet mean a class that is not loaded. A whole name cannot. */
static struct error *check_hope(const struct point *point) {
    if (point->sites.count || point_is_of_line(point))
        return NULL;
    VECTOR_EACH (class, &point->seen) {
        if (strlen((*class)->name) == strlen(point->class_name))
            return error_new(ERROR_NOT_FOUND, "%s", point->shown.problem);
    }
    return NULL;
}

/* After what may have suspended a running JVM. */
static void let_run(struct debugger *debugger) {
    events_release(debugger);
    wire_flush(&debugger->wire);
}

static struct error *set_up(struct debugger *debugger, struct point *point, const struct breakpoint_spec *spec) {
    point->shown = (struct breakpoint){.spec = *spec, .is_enabled = true};
    point->shown.spec.target = keep(point, spec->target);
    TRY(parse_target(point));
    TRY(set_filters(point, spec->condition, spec->hits));
    TRY(set_message(point, spec->message));
    TRY(point_resolve(debugger, point));
    return check_hope(point);
}

struct error *debugger_add_breakpoint(struct debugger *debugger, const struct breakpoint_spec *spec,
                                      const struct breakpoint **added) {
    TRY(session_check_writable(debugger));
    session_enter(debugger);
    struct point *point = memory_allocate(1, sizeof *point);
    redefinition_watch_settle(debugger);
    struct error *error = set_up(debugger, point, spec);
    let_run(debugger);
    if (error) {
        point_free(debugger, point);
        return error;
    }
    point->shown.id = spec->is_builtin ? BUILTIN_BREAKPOINT : ++debugger->last_point_id;
    VECTOR_PUSH(&debugger->points, point);
    *added = &point->shown;
    return NULL;
}

const struct breakpoint *debugger_breakpoint_after(const struct debugger *debugger, int id) {
    VECTOR_EACH (point, &debugger->points) {
        if ((*point)->shown.id > id)
            return &(*point)->shown;
    }
    return NULL;
}

const struct breakpoint *debugger_breakpoint(const struct debugger *debugger, int id) {
    VECTOR_EACH (point, &debugger->points) {
        if ((*point)->shown.id == id)
            return &(*point)->shown;
    }
    return NULL;
}

static struct error *find_point(struct debugger *debugger, int id, struct point **point) {
    *point = (struct point *)debugger_breakpoint(debugger, id);
    return *point ? NULL : error_new(ERROR_NOT_FOUND, "there is no breakpoint %d", id);
}

struct error *debugger_remove_breakpoint(struct debugger *debugger, int id) {
    struct point *point;
    TRY(find_point(debugger, id, &point));
    size_t kept = 0;
    VECTOR_EACH (each, &debugger->points) {
        if (*each != point)
            debugger->points.items[kept++] = *each;
    }
    debugger->points.count = kept;
    point_free(debugger, point);
    wire_flush(&debugger->wire);
    return NULL;
}

struct error *debugger_enable_breakpoint(struct debugger *debugger, int id, bool is_enabled) {
    struct point *point;
    TRY(find_point(debugger, id, &point));
    redefinition_watch_settle(debugger);
    point->shown.is_enabled = is_enabled;
    struct error *error = is_enabled ? point_arm(debugger, point) : point_disarm(debugger, point);
    let_run(debugger);
    return error;
}

/* Threads may be waiting to report a hit, which still counts if it has passed the same condition. */
static struct error *count_from_zero(struct debugger *debugger, struct point *point, bool has_same_condition) {
    /* Our agent would drop those hits with their request. */
    bool keeps_requests = has_same_condition && (debugger->features & JDWP_FEATURE_PASS_HITS);
    session_hold(debugger);
    struct error *error = keeps_requests ? point_end_shortcut(debugger, point) : point_disarm(debugger, point);
    point_forget_retired(debugger, point, has_same_condition);
    point->shown.hit_count = 0;
    point->is_near_stop = false;
    if (point->shown.is_resolved)
        point->shown.problem = NULL;
    point_report_error(debugger, point, error);
    return point_arm(debugger, point);
}

struct error *debugger_change_breakpoint(struct debugger *debugger, int id, const char *condition, const char *hits) {
    struct point *point;
    TRY(find_point(debugger, id, &point));
    TRY(session_check_writable(debugger));
    redefinition_watch_settle(debugger);
    const char *before = point->shown.spec.condition;
    TRY(set_filters(point, condition, hits));
    const char *now = point->shown.spec.condition;
    struct error *error = count_from_zero(debugger, point, before && now ? string_equals(before, now) : before == now);
    let_run(debugger);
    return error;
}
