#include "debugger/breakpoints/hits.h"

#include "debugger/breakpoints/conditions.h"
#include "debugger/breakpoints/counts.h"
#include "debugger/breakpoints/kinds/exceptions.h"
#include "debugger/breakpoints/list.h"
#include "debugger/breakpoints/loops.h"
#include "debugger/breakpoints/requests.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/host/host.h"
#include "debugger/host/reading.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/session/session.h"

/* An event may come after its point has been disabled, or has had its only stop. */
static struct site *find_wanted_site(struct debugger *debugger, int32_t request, struct point **point) {
    struct site *site = point_find_site(debugger, request, point);
    return site && !site->is_tally && (*point)->shown.is_enabled && point_hits_to_go(*point) ? site : NULL;
}

static void emit_log(struct debugger *debugger, const struct point *point, uint64_t thread, const char *text) {
    session_emit(debugger, (struct debugger_event){
                               .kind = DEBUGGER_LOGGED, .breakpoint = point->shown.id, .thread = thread, .text = text});
}

void point_log(struct debugger *debugger, int32_t request, uint64_t thread, const char *text) {
    struct point *point;
    if (find_wanted_site(debugger, request, &point) && point_count_hit(debugger, point))
        emit_log(debugger, point, thread, text);
}

void point_warn(struct debugger *debugger, int32_t request, uint64_t thread, const char *text) {
    struct point *point;
    if (point_find_site(debugger, request, &point))
        point_warn_once(debugger, point, thread, text);
}

void point_give_up(struct debugger *debugger, int32_t request, uint64_t thread, const char *reason) {
    struct point *point;
    if (!point_find_site(debugger, request, &point) || !point->shown.is_enabled)
        return;
    point->shown.is_enabled = false;
    point->warnings.count = 0;
    point_warn_once(debugger, point, thread, arena_printf(&debugger->state.arena, "it is disabled, as %s", reason));
    point_announce(debugger, point, point_disarm(debugger, point));
}

void point_count_dropped(struct debugger *debugger, int32_t request, uint64_t count) {
    struct point *point;
    const char *text =
        arena_printf(&debugger->state.arena, "%llu log messages were dropped, as they came faster than they were read",
                     (unsigned long long)count);
    if (!point_find_site(debugger, request, &point)) {
        session_warn(debugger, "a log point that is gone", error_new(ERROR_FAILED, "%s", text));
        return;
    }
    point->shown.hit_count += count;
    point_give_warning(debugger, point, text);
}

static struct error *describe_access(struct debugger *debugger, const struct expr_member *field,
                                     const struct jvm_event *access, struct debugger_event *event) {
    struct expr_value old;
    TRY(debugger->host.ops->read_fields(&debugger->host, field->access & ACC_STATIC ? 0 : access->object, &field, 1,
                                        &old));
    struct arena *arena = &debugger->state.arena;
    const char *before = host_brief(debugger, old), *holder = ((const struct class *)field->holder)->name;
    event->text = access->kind == JDWP_EVENT_FIELD_ACCESS
                      ? arena_printf(arena, "%s.%s is read: %s", holder, field->name, before)
                      : arena_printf(arena, "%s.%s changes from %s to %s", holder, field->name, before,
                                     host_brief(debugger, value_from_jdwp(debugger, access->value)));
    return NULL;
}

/* A redefinition may come between a hit and our hearing of it. The frame's variables have no names then. */
static bool is_in_replaced_code(struct debugger *debugger, struct point *point, uint64_t thread) {
    struct frame top;
    struct error *error = frame_at(debugger, (struct debugger_frame){thread, 0}, &top);
    bool is_obsolete = !error && !top.location.method;
    error_free(error); /* The evaluation meets it again. */
    if (is_obsolete)
        point_warn_once(debugger, point, thread, "a hit in code that a redefinition has replaced cannot be evaluated");
    return is_obsolete;
}

bool point_stops_at(struct debugger *debugger, const struct jvm_event *jvm_event, struct stop *stop) {
    if (point_takes_loop_event(debugger, jvm_event))
        return false;
    struct point *point;
    struct site *found = find_wanted_site(debugger, jvm_event->request, &point);
    if (!found || (point->shown.spec.thread && point->shown.spec.thread != jvm_event->thread))
        return false;
    if (point->shown.spec.is_hidden) {
        debugger->at_hidden_breakpoint(debugger, jvm_event->thread);
        return false;
    }
    struct jvm_event thrown = *jvm_event;
    bool is_catchpoint = point->shown.spec.kind == BREAKPOINT_EXCEPTION;
    if (is_catchpoint && !point_wants_exception(debugger, point, &thrown))
        return false;
    bool has_expressions = point->condition || point->message.count;
    if (has_expressions && found->kind == JDWP_EVENT_BREAKPOINT && !point_is_in_agent(debugger, point) &&
        is_in_replaced_code(debugger, point, jvm_event->thread))
        return false;
    /* A condition can load classes, which moves the sites. */
    const struct expr_member *field = found->field;
    struct debugger_event tested = {.thread = jvm_event->thread, .warning = stop->warning};
    if (point->condition && !point_is_in_agent(debugger, point) && !point_test(debugger, point, &tested))
        return false;
    if (is_catchpoint && point_meets_exception_again(debugger, point, &thrown))
        return false;
    if (!tested.warning && !point_count_hit(debugger, point))
        return false;
    if (!tested.warning && point->message.count) {
        emit_log(debugger, point, jvm_event->thread, point_format_message(debugger, point, jvm_event->thread));
        return false;
    }
    *stop = (struct stop){.cause = thrown,
                          .reason = is_catchpoint ? DEBUGGER_AT_EXCEPTION
                                    : field       ? DEBUGGER_AT_WATCHPOINT
                                                  : DEBUGGER_AT_BREAKPOINT,
                          .breakpoint = point->shown.id,
                          .is_temporary = point->shown.spec.is_temporary,
                          .stops_alone = point->shown.spec.stops_alone,
                          .field = field,
                          .warning = tested.warning};
    if (stop->is_temporary)
        point_remove(debugger, point);
    return true;
}

void point_describe_stop(struct debugger *debugger, const struct stop *stop, struct debugger_event *event) {
    host_leave_frame(debugger);
    struct error *error = stop->reason == DEBUGGER_AT_EXCEPTION ? describe_exception(debugger, &stop->cause, event)
                          : stop->field ? describe_access(debugger, stop->field, &stop->cause, event)
                                        : NULL;
    if (error)
        event->text = arena_printf(&debugger->state.arena, "the details cannot be read: %s", error->message);
    error_free(error);
}
