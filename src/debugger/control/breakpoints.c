/* Adding and changing breakpoints, which may suspend a running JVM for a moment. */
#include "base/cstring.h"
#include "debugger/breakpoints/classes.h"
#include "debugger/breakpoints/counts.h"
#include "debugger/breakpoints/list.h"
#include "debugger/breakpoints/requests.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/breakpoints/spec.h"
#include "debugger/redefinition/watch.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

/* A name without its package may yet mean a class that is not loaded. A whole name cannot. */
static struct error *check_can_resolve(const struct point *point) {
    if (point->sites.count || point_is_of_line(point) || point->shown.awaits_class)
        return NULL;
    VECTOR_EACH (class, &point->seen) {
        if (strlen((*class)->name) == strlen(point->class_name))
            return error_new(ERROR_NOT_FOUND, "%s", point->shown.problem);
    }
    return NULL;
}

/* After what may have suspended a running JVM. */
static void let_run(struct debugger *debugger) {
    session_release(debugger);
    wire_flush(&debugger->wire);
}

static struct error *set_up(struct debugger *debugger, struct point *point, const struct breakpoint_spec *spec) {
    TRY(point_take_spec(point, spec));
    TRY(point_resolve(debugger, point));
    return check_can_resolve(point);
}

struct error *debugger_add_breakpoint(struct debugger *debugger, const struct breakpoint_spec *spec,
                                      const struct breakpoint **added) {
    TRY(session_check_writable(debugger));
    session_enter(debugger);
    struct point *point = memory_allocate(1, sizeof *point);
    redefinition_watch_catch_up(debugger);
    struct error *error = set_up(debugger, point, spec);
    let_run(debugger);
    if (error) {
        point_free(debugger, point);
        return error;
    }
    point->shown.id = point_number(debugger, point);
    debugger->last_point_id = MAX_OF(debugger->last_point_id, point->shown.id);
    VECTOR_PUSH(&debugger->points, point);
    *added = &point->shown;
    return NULL;
}

struct error *debugger_remove_breakpoint(struct debugger *debugger, int id) {
    struct point *point;
    TRY(point_of_id(debugger, id, &point));
    point_remove(debugger, point);
    return NULL;
}

struct error *debugger_enable_breakpoint(struct debugger *debugger, int id, bool is_enabled) {
    struct point *point;
    TRY(point_of_id(debugger, id, &point));
    redefinition_watch_catch_up(debugger);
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
    TRY(point_of_id(debugger, id, &point));
    TRY(session_check_writable(debugger));
    redefinition_watch_catch_up(debugger);
    const char *before = point->shown.spec.condition;
    TRY(point_set_filters(point, condition, hits));
    const char *now = point->shown.spec.condition;
    struct error *error = count_from_zero(debugger, point, before && now ? string_equals(before, now) : before == now);
    let_run(debugger);
    return error;
}
