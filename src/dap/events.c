/* The debugger's events, as the protocol's. */
#include "dap/session.h"

static const char *const STOP_REASONS[] = {
    [DEBUGGER_AT_START] = "entry",
    [DEBUGGER_AT_BREAKPOINT] = "breakpoint",
    [DEBUGGER_AT_WATCHPOINT] = "data breakpoint",
    [DEBUGGER_AT_EXCEPTION] = "exception",
    [DEBUGGER_AFTER_STEP] = "step",
    [DEBUGGER_AFTER_PAUSE] = "pause",
    [DEBUGGER_AFTER_CALL] = "pause",
};

static const char *name_reason(const struct dap_session *session) {
    const struct debugger_event *stop = &session->stop;
    if (stop->reason == DEBUGGER_AFTER_STEP && session->is_restarting_frame)
        return "restart";
    if (stop->reason != DEBUGGER_AT_BREAKPOINT)
        return STOP_REASONS[stop->reason];
    if (stop->breakpoint == session->entry_breakpoint)
        return "entry";
    const struct breakpoint *breakpoint = debugger_breakpoint(session->debugger, stop->breakpoint);
    return breakpoint && breakpoint->spec.kind == BREAKPOINT_METHOD ? "function breakpoint" : "breakpoint";
}

static bool is_unwanted(const struct dap_session *session) {
    const struct debugger_event *stop = &session->stop;
    /* A step, a call or a hit from before would hold up the shutdown hooks. */
    if (session->is_terminating)
        return stop->reason != DEBUGGER_AFTER_PAUSE && !debugger_breakpoint(session->debugger, stop->breakpoint);
    return stop->reason == DEBUGGER_AT_START && (!session->stops_on_entry || session->entry_breakpoint);
}

void dap_announce_stop(struct dap_session *session) {
    const struct debugger_event *stop = &session->stop;
    if (is_unwanted(session)) {
        error_free(debugger_resume(session->debugger)); /* A link that is lost has an event of its own. */
        return;
    }
    program_output_flush(session->program_output);
    if (stop->warning)
        dap_send_line(&session->outbox, "important", "%s", stop->warning);
    /* Editors show the text of a stop only for an exception. */
    if (stop->text && stop->reason != DEBUGGER_AT_EXCEPTION)
        dap_send_line(&session->outbox, "console", "%s%s",
                      stop->reason == DEBUGGER_AT_WATCHPOINT ? ""
                      : stop->has_thrown                     ? DEBUGGER_THROWN_TEXT
                                                             : "Returned ",
                      stop->text);
    json_object *body = json_object_new_object();
    dap_put_text(body, "reason", name_reason(session));
    dap_put_text(body, "text", stop->text ? stop->text : stop->warning);
    uint64_t thread =
        stop->reason == DEBUGGER_AFTER_PAUSE && session->thread_to_pause ? session->thread_to_pause : stop->thread;
    if (thread)
        dap_put_integer(body, "threadId", references_thread_number(&session->references, thread));
    dap_put_boolean(body, "allThreadsStopped", !stop->is_alone);
    const struct owned_breakpoint *hit = dap_find_breakpoint(session, stop->breakpoint);
    if (hit && hit->known_as)
        dap_put_integer(dap_put_array(body, "hitBreakpointIds"), NULL, hit->known_as);
    dap_send_event(&session->outbox, "stopped", body);
    session->is_restarting_frame = session->is_terminating = false;
    session->thread_to_pause = 0;
}

static void forward_log(struct dap_session *session, const struct debugger_event *event, struct arena *arena) {
    json_object *body = json_object_new_object();
    dap_put_text(body, "category", "console");
    dap_put_text(body, "output", arena_printf(arena, "%s\n", event->text));
    const struct breakpoint *breakpoint = debugger_breakpoint(session->debugger, event->breakpoint);
    if (breakpoint && breakpoint->place_count)
        dap_put_place(session, body, &breakpoint->places[0]);
    if (event->warning)
        dap_send_event(&session->outbox, "output", body);
    else
        dap_send_log(&session->outbox, body);
}

static void forward_change(struct dap_session *session, int id) {
    const struct owned_breakpoint *owned = dap_find_breakpoint(session, id);
    if (!owned || owned->known_as != id || !debugger_breakpoint(session->debugger, id))
        return;
    json_object *body = json_object_new_object();
    dap_put_text(body, "reason", "changed");
    dap_describe_breakpoint(session, dap_put_object(body, "breakpoint"), &(struct wanted_breakpoint){.id = id});
    dap_send_event(&session->outbox, "breakpoint", body);
}

bool dap_forward_event(struct dap_session *session) {
    struct arena arena = {0};
    struct debugger_event event;
    const struct debugger *before = session->debugger;
    bool has_event = before && launched_next_event(session->jvm, &session->debugger, &arena, &event);
    if (session->debugger != before)
        debugger_guess_sources(session->debugger, session->sources);
    if (has_event && event.kind == DEBUGGER_STOPPED) {
        references_end_stop(&session->references);
        session->references.stop_arena = arena;
        session->stop = event;
        if (session->is_configured)
            dap_announce_stop(session);
        return true;
    }
    if (has_event && event.kind == DEBUGGER_LOGGED)
        forward_log(session, &event, &arena);
    if (has_event && event.kind == DEBUGGER_BREAKPOINT_CHANGED)
        forward_change(session, event.breakpoint);
    if (has_event && event.kind == DEBUGGER_ENDED) {
        dap_await_exit(session);
        dap_end_session(session, &event);
    }
    arena_free(&arena);
    return has_event;
}

void dap_invalidate(struct dap_session *session) {
    if (session->takes_invalidated_event)
        dap_send_event(&session->outbox, "invalidated", json_object_new_object());
}
