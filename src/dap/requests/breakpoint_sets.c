/* The client sends all breakpoints of a set at each change; the debugger gets only the difference. */
#include "base/cstring.h"
#include "dap/session.h"
#include "debugger/sources/lambdas.h"

static bool is_same_text(const char *a, const char *b) {
    return a && b ? string_equals(a, b) : a == b;
}

static bool is_same_spec(const struct breakpoint_spec *a, const struct breakpoint_spec *b) {
    return a->kind == b->kind && is_same_text(a->target, b->target) && a->line == b->line && a->lambda == b->lambda &&
           a->stops_alone == b->stops_alone && a->on_read == b->on_read && a->on_write == b->on_write &&
           a->object == b->object && a->on_caught == b->on_caught && a->on_uncaught == b->on_uncaught &&
           is_same_text(a->condition, b->condition) && is_same_text(a->hits, b->hits) &&
           is_same_text(a->message, b->message);
}

static bool claim(const struct breakpoint *existing, struct wanted_breakpoint *wanted, size_t count) {
    for (size_t i = 0; existing && i < count; i++) {
        if (!wanted[i].id && !wanted[i].refusal && is_same_spec(&existing->spec, &wanted[i].spec)) {
            wanted[i].id = existing->id;
            return true;
        }
    }
    return false;
}

static void add(struct dap_call *call, const char *set, struct wanted_breakpoint *wanted) {
    struct dap_session *session = call->session;
    if (session->ignores_breakpoints) {
        wanted->refusal = "the program runs without debugging";
        return;
    }
    const struct breakpoint *added;
    struct error *error = debugger_add_breakpoint(session->debugger, &wanted->spec, &added);
    if (error)
        wanted->refusal = arena_printf(&call->arena, "%s", error->message);
    else
        VECTOR_PUSH(&session->breakpoints, (struct owned_breakpoint){arena_printf(&session->arena, "%s", set),
                                                                     wanted->id = added->id, added->id});
    error_free(error);
}

struct error *dap_replace_breakpoints(struct dap_call *call, const char *set, struct wanted_breakpoint *wanted,
                                      size_t count) {
    struct dap_session *session = call->session;
    TRY(dap_check(call));
    for (size_t i = session->breakpoints.count; i--;) {
        struct owned_breakpoint *owned = &session->breakpoints.items[i];
        if (!string_equals(owned->set, set) || claim(debugger_breakpoint(session->debugger, owned->id), wanted, count))
            continue;
        TRY(debugger_remove_breakpoint(session->debugger, owned->id));
        *owned = session->breakpoints.items[--session->breakpoints.count];
    }
    for (size_t i = 0; i < count; i++)
        if (!wanted[i].id && !wanted[i].refusal)
            add(call, set, &wanted[i]);
    return NULL;
}

struct owned_breakpoint *dap_find_breakpoint(struct dap_session *session, int id) {
    VECTOR_EACH (owned, &session->breakpoints)
        if (owned->id == id)
            return owned;
    return NULL;
}

static void put_column(struct dap_session *session, json_object *parent, const struct breakpoint_spec *spec) {
    struct arena arena = {0};
    struct line_lambdas lambdas = sources_find_lambdas(session->sources, spec->target, spec->line, &arena);
    if (spec->lambda <= (int)lambdas.count)
        dap_put_integer(parent, "column",
                        session->first_column +
                            (spec->lambda > 0 ? lambdas.items[spec->lambda - 1].start : lambdas.first_column));
    arena_free(&arena);
}

void dap_describe_breakpoint(struct dap_session *session, json_object *parent, const struct wanted_breakpoint *wanted) {
    const struct breakpoint *breakpoint = wanted->id ? debugger_breakpoint(session->debugger, wanted->id) : NULL;
    const char *problem = breakpoint ? breakpoint->problem : wanted->refusal;
    bool is_verified = breakpoint && breakpoint->is_resolved;
    if (breakpoint)
        dap_put_integer(parent, "id", breakpoint->id);
    dap_put_boolean(parent, "verified", is_verified);
    dap_put_text(parent, "message", problem || is_verified ? problem : "its class is not loaded yet");
    if (!is_verified)
        dap_put_text(parent, "reason", problem && !(breakpoint && breakpoint->awaits_class) ? "failed" : "pending");
    if (breakpoint && breakpoint->spec.lambda)
        put_column(session, parent, &breakpoint->spec);
    if (breakpoint && breakpoint->spec.line)
        dap_put_integer(parent, "line",
                        (breakpoint->place_count ? breakpoint->places[0].line : breakpoint->spec.line) - 1 +
                            session->first_line);
    else if (breakpoint && breakpoint->place_count)
        dap_put_place(session, parent, &breakpoint->places[0]);
}
