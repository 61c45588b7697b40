/* What a hit comes to: nothing, a message or a stop. */
#include "base/cstring.h"
#include "debugger/events.h"
#include "debugger/points.h"
#include "debugger/thread_facts.h"

struct error *hit_rule_parse(const char *text, struct hit_rule *rule) {
    static const struct {
        const char *sign;
        int kind;
        int more;
    } signs[] = {{">=", HITS_FROM, 0}, {">", HITS_FROM, 1},  {"==", HITS_ONLY, 0},
                 {"=", HITS_ONLY, 0},  {"%", HITS_EVERY, 0}, {"", HITS_ONLY, 0}};
    *rule = (struct hit_rule){HITS_ALL, 0};
    if (!text)
        return NULL;
    const char *next = text + strspn(text, " ");
    size_t which = 0;
    while (!string_starts_with(next, signs[which].sign))
        which++;
    next += strlen(signs[which].sign);
    next += strspn(next, " ");
    size_t digits = 0;
    for (; (*next >= '0' && *next <= '9') || (digits && *next == '_'); next++) {
        if (*next != '_' && digits++ < 18)
            rule->number = rule->number * 10 + (uint64_t)(*next - '0');
    }
    rule->kind = signs[which].kind;
    rule->number += signs[which].more;
    if (!digits || digits > 18 || !rule->number || next[strspn(next, " ")])
        return error_new(ERROR_USAGE, "\"%s\" is no hit count: give N, >N, >=N or %%N, with N from 1", text);
    return NULL;
}

uint64_t point_hits_to_go(const struct point *point) {
    uint64_t number = point->rule.number, hits = point->shown.hit_count;
    if (point->rule.kind == HITS_EVERY)
        return number - hits % number;
    return hits < number ? number - hits : point->rule.kind != HITS_ONLY;
}

/* Returns whether this is a hit that the rule wants. */
static bool count_hits(struct debugger *debugger, struct point *point, struct site *site) {
    uint64_t hits = site && site->count ? (uint64_t)(site->count - site->passed) : 1;
    bool is_wanted = point_hits_to_go(point) == hits;
    point->shown.hit_count += hits;
    if ((site && site->count) || !point_hits_to_go(point))
        error_free(point_arm_anew(debugger, point));
    return is_wanted;
}

static struct site *find_site(struct debugger *debugger, int32_t request, struct point **point) {
    *point = map_get(&debugger->point_by_request, (uint32_t)request);
    if (!*point)
        return NULL;
    VECTOR_EACH (site, &(*point)->sites) {
        if (site->request == request)
            return site;
    }
    return NULL;
}

static void emit_log(struct debugger *debugger, const struct point *point, uint64_t thread, const char *text) {
    session_emit(debugger, (struct debugger_event){
                               .kind = DEBUGGER_LOGGED, .breakpoint = point->shown.id, .thread = thread, .text = text});
}

void point_log(struct debugger *debugger, int32_t request, uint64_t thread, const char *text) {
    struct point *point;
    if (find_site(debugger, request, &point) && count_hits(debugger, point, NULL))
        emit_log(debugger, point, thread, text);
}

void point_warn(struct debugger *debugger, int32_t request, uint64_t thread, const char *text) {
    struct point *point;
    struct debugger_thread facts = {0};
    if (!find_site(debugger, request, &point))
        return;
    error_free(thread_read(debugger, &debugger->state, thread, &debugger->state.arena, &facts));
    const char *whole = arena_printf(&debugger->state.arena, "Warning: breakpoint %d, in thread %lld: %s",
                                     point->shown.id, (long long)facts.number, text);
    session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .breakpoint = point->shown.id, .thread = thread,
                                                   .text = whole, .warning = text});
}

void point_note_report(struct debugger *debugger, int32_t request) {
    struct point *point;
    struct site *site = find_site(debugger, request, &point);
    if (site)
        site->has_reported = true;
}

void points_pass_by(struct debugger *debugger, const struct composite *composite) {
    const struct occurrence *end = composite->items + composite->count;
    for (const struct occurrence *each = composite->items; each < end; each++) {
        struct point *point = map_get(&debugger->point_by_request, (uint32_t)each->request);
        for (size_t i = 0; point && i < point->sites.count; i++)
            point->sites.items[i].passed += point->sites.items[i].call_request == each->request;
    }
    for (const struct occurrence *each = composite->items; each < end; each++) {
        struct point *point;
        struct site *site = find_site(debugger, each->request, &point);
        if (!site || !site->count)
            continue;
        /* The JVM's count has run out, so a later hit takes the place of this one. */
        bool is_in_call = site->call_request;
        point->shown.hit_count += site->count - site->passed - !is_in_call;
        error_free(point_arm_anew(debugger, point));
        points_watch_call(debugger, is_in_call);
    }
}

/* An earlier expression's call may have timed out, and lie above the frame of the hit. */
static struct error *enter_hit(struct debugger *debugger, uint64_t thread) {
    size_t depth = debugger->shift.thread == thread ? debugger->shift.frames : 0;
    return host_enter(debugger, (struct debugger_frame){thread, depth}, true, NULL);
}

static void log_here(struct debugger *debugger, const struct point *point, uint64_t thread) {
    struct buffer text = {0};
    for (size_t i = 0; i < point->message.count; i++) {
        const struct expr_message_part *part = &point->message.parts[i];
        struct expr_value value;
        struct error *error = NULL;
        if (!part->is_expression)
            buffer_add_string(&text, part->text);
        else if (!(error = enter_hit(debugger, thread)) &&
                 !(error = expr_run(&debugger->host, part->text, &value, NULL)))
            error = expr_add_string(&debugger->host, value, &text);
        if (error)
            buffer_printf(&text, "<%s>", error->message);
        error_free(error);
    }
    emit_log(debugger, point, thread, buffer_string(&text));
    buffer_free(&text);
}

/* A condition that fails counts as true, with a warning. */
static bool test_here(struct debugger *debugger, const struct point *point, struct debugger_event *event) {
    bool is_true = false;
    struct error *error = enter_hit(debugger, event->thread);
    if (!error)
        error = expr_test(&debugger->host, point->condition, &is_true, NULL);
    if (error)
        event->warning = arena_printf(&debugger->state.arena, "%s", error->message);
    error_free(error);
    return is_true || event->warning;
}

static struct error *describe_access(struct debugger *debugger, const struct site *site,
                                     const struct occurrence *access, struct debugger_event *event) {
    event->reason = DEBUGGER_AT_WATCHPOINT;
    struct expr_value old;
    TRY(debugger->host.ops->read_fields(&debugger->host, site->field->access & EXPR_STATIC ? 0 : access->object,
                                        &site->field, 1, &old));
    struct arena *arena = &debugger->state.arena;
    const char *before = host_brief(debugger, old);
    event->text = access->kind == JDWP_EVENT_FIELD_ACCESS
                      ? arena_printf(arena, "%s.%s is read: %s", site->class->name, site->field->name, before)
                      : arena_printf(arena, "%s.%s changes from %s to %s", site->class->name, site->field->name, before,
                                     host_brief(debugger, host_take_value(debugger, access->value)));
    return NULL;
}

bool point_stops_at(struct debugger *debugger, const struct occurrence *occurrence, struct debugger_event *event) {
    struct point *point;
    struct site *found = find_site(debugger, occurrence->request, &point);
    if (!found || (point->shown.spec.thread && point->shown.spec.thread != occurrence->thread))
        return false;
    struct occurrence thrown = *occurrence;
    bool is_catchpoint = point->shown.spec.kind == BREAKPOINT_EXCEPTION;
    if (is_catchpoint && !point_wants_exception(debugger, point, &thrown))
        return false;
    /* A condition can load classes, which moves the sites. */
    struct site site = *found;
    if (point->condition && !point_is_in_agent(debugger, point) && !test_here(debugger, point, event))
        return false;
    if (!event->warning && !count_hits(debugger, point, &site))
        return false;
    if (!event->warning && point->message.count) {
        log_here(debugger, point, occurrence->thread);
        return false;
    }
    session_hold(debugger);
    event->reason = DEBUGGER_AT_BREAKPOINT;
    event->breakpoint = point->shown.id;
    error_free(host_enter(debugger, (struct debugger_frame){0}, false, NULL));
    if (is_catchpoint)
        error_free(describe_exception(debugger, &thrown, event));
    else if (site.field)
        error_free(describe_access(debugger, &site, occurrence, event));
    if (point->shown.spec.is_temporary)
        error_free(debugger_remove_breakpoint(debugger, point->shown.id));
    return true;
}
