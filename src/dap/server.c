#include "base/cstring.h"
#include "base/log.h"
#include "dap/protocol/inbox.h"
#include "dap/session.h"

#include <poll.h>

enum need {
    NEEDS_NOTHING,
    NEEDS_NO_JVM,
    NEEDS_JVM,
    NEEDS_STOP,
};

static const struct request {
    const char *command;
    dap_handler *serve;
    enum need need;
    bool shows_failure; /* The editor has no place of its own for this one's error. */
} requests[] = {
    {"initialize", dap_initialize, NEEDS_NO_JVM, true},
    {"launch", dap_launch, NEEDS_NO_JVM, true},
    {"attach", dap_attach, NEEDS_NO_JVM, true},
    {"configurationDone", dap_configuration_done, NEEDS_NOTHING, true},
    {"terminate", dap_terminate, NEEDS_NOTHING, true},
    {"disconnect", dap_disconnect, NEEDS_NOTHING, true},
    {"setBreakpoints", dap_set_breakpoints, NEEDS_JVM, false},
    {"breakpointLocations", dap_breakpoint_locations, NEEDS_JVM, false},
    {"setFunctionBreakpoints", dap_set_function_breakpoints, NEEDS_JVM, false},
    {"setExceptionBreakpoints", dap_set_exception_breakpoints, NEEDS_JVM, false},
    {"dataBreakpointInfo", dap_data_breakpoint_info, NEEDS_JVM, false},
    {"setDataBreakpoints", dap_set_data_breakpoints, NEEDS_JVM, false},
    {"continue", dap_continue, NEEDS_JVM, true},
    {"next", dap_next, NEEDS_STOP, true},
    {"stepIn", dap_step_in, NEEDS_STOP, true},
    {"stepInTargets", dap_step_in_targets, NEEDS_STOP, false},
    {"stepOut", dap_step_out, NEEDS_STOP, true},
    {"pause", dap_pause, NEEDS_JVM, true},
    {"restartFrame", dap_restart_frame, NEEDS_STOP, true},
    {"threads", dap_threads, NEEDS_NOTHING, false},
    {"stackTrace", dap_stack_trace, NEEDS_STOP, false},
    {"source", dap_source, NEEDS_NOTHING, false},
    {"exceptionInfo", dap_exception_info, NEEDS_STOP, false},
    {"scopes", dap_scopes, NEEDS_STOP, false},
    {"variables", dap_variables, NEEDS_JVM, false},
    {"setVariable", dap_set_variable, NEEDS_JVM, true},
    {"evaluate", dap_evaluate, NEEDS_JVM, false},
    {"setExpression", dap_set_expression, NEEDS_JVM, true},
    {"completions", dap_completions, NEEDS_JVM, false},
    {"redefineClasses", dap_redefine_classes, NEEDS_JVM, true},
};

static struct error *check_need(const struct dap_session *session, enum need need) {
    if (need == NEEDS_NO_JVM && session->has_started)
        return error_new(ERROR_USAGE, "this session has its JVM already; start another session");
    if (need >= NEEDS_JVM && !session->debugger)
        return error_new(ERROR_FAILED, session->has_started ? "the JVM is gone; start another session"
                                                            : "there is no JVM yet; launch or attach first");
    if (need == NEEDS_STOP && !debugger_is_stopped(session->debugger))
        return error_new(ERROR_FAILED, "the JVM is running; pause it first");
    return NULL;
}

static void serve_request(struct dap_session *session, json_object *message) {
    struct dap_call call = {.session = session, .body = json_object_new_object()};
    int seq = dap_integer(&call, message, dap_required(&call, message, "seq"), 0);
    const char *command = dap_required_text(&call, message, "command");
    call.arguments = dap_object(&call, message, "arguments");
    const struct request *request = NULL;
    for (size_t i = 0; i < COUNT_OF(requests) && !request; i++)
        if (string_equals(requests[i].command, command))
            request = &requests[i];

    struct error *error = dap_check(&call);
    if (!error && !request)
        error = error_new(ERROR_UNSUPPORTED, "jloupe does not serve the request `%s`", command);
    if (!error && !(error = check_need(session, request->need)))
        error = request->serve(&call);
    /* The arguments and the error may hold values of the program. */
    LOG("request %d: %s %s", seq, command, error ? "failed" : "is served");
    if (error)
        dap_send_failure(&session->outbox, seq, command, error, request && request->shows_failure);
    else
        dap_send_response(&session->outbox, seq, command, json_object_get(call.body));
    struct debugger_shift shift =
        session->debugger ? debugger_take_shift(session->debugger) : (struct debugger_shift){0};
    if (shift.frames) {
        references_shift_frames(&session->references, shift);
        dap_invalidate(session);
    }
    /* The client hears of the first stop only when it has the answer to its last piece of configuration. */
    if (!error && request->serve == dap_configuration_done && session->debugger &&
        debugger_is_stopped(session->debugger))
        dap_announce_stop(session);
    error_free(error);
    error_free(call.fault); /* Left only by a request that has failed for another reason. */
    json_object_put(call.body);
    arena_free(&call.arena);
}

/* The launch has seen for itself whether a terminal came. */
static bool is_terminal_response(json_object *message) {
    return string_equals_or_null(json_object_get_string(json_object_object_get(message, "type")), "response") &&
           string_equals_or_null(json_object_get_string(json_object_object_get(message, "command")), "runInTerminal");
}

static struct dap_received await_received(struct dap_session *session, struct dap_inbox *inbox) {
    for (;;) {
        /* One at a time, so that a busy log point leaves room for the request that removes it. */
        bool may_have_more = dap_forward_event(session);
        struct pollfd waits[] = {
            {dap_inbox_descriptor(inbox), POLLIN, 0},
            {session->debugger ? launched_descriptor(session->jvm, session->debugger) : -1, POLLIN, 0},
            {dap_flush_logs(&session->outbox), POLLOUT, 0}};
        if (poll(waits, COUNT_OF(waits), may_have_more ? 0 : -1) > 0 && waits[0].revents)
            return dap_inbox_take(inbox);
    }
}

struct error *dap_serve(int input, int output, struct dap_core_opener core_opener) {
    struct dap_inbox *inbox;
    TRY(dap_inbox_open(input, &inbox));
    struct dap_session session = {
        .outbox = {.output = output, .lock = PTHREAD_MUTEX_INITIALIZER},
        .core_opener = core_opener,
        .interrupt = dap_inbox_interrupt(inbox),
        .terminal_hold = -1,
        .first_line = 1,
        .first_column = 1,
        .sources = sources_new(),
    };
    backlog_open(&session.outbox.backlog, output);
    struct dap_received received;
    do {
        received = await_received(&session, inbox);
        if (received.message && !is_terminal_response(received.message))
            serve_request(&session, received.message);
        json_object_put(received.message);
        if (received.error && !received.is_last) {
            dap_send_line(&session.outbox, "important", "Ignored: %s", received.error->message);
            error_free(received.error);
        }
    } while (!received.is_last);

    error_free(dap_leave(&session, session.jvm)); /* The client has gone, so there is nobody to tell. */
    dap_inbox_close(inbox);
    backlog_close(&session.outbox.backlog);
    buffer_free(&session.outbox.unsent);
    references_free(&session.references);
    sources_free(session.sources);
    VECTOR_FREE(&session.breakpoints);
    VECTOR_FREE(&session.class_folders);
    arena_free(&session.arena);
    return received.error;
}
