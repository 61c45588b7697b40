/* The requests that run and stop the JVM. */
#include "base/cstring.h"
#include "dap/session.h"

struct error *dap_continue(struct dap_call *call) {
    TRY(debugger_resume(call->session->debugger));
    references_end_stop(&call->session->references);
    dap_put_boolean(call->body, "allThreadsContinued", true);
    return NULL;
}

static struct error *step(struct dap_call *call, enum debugger_step kind) {
    const char *granularity = dap_text(call, call->arguments, "granularity");
    int target = kind == DEBUGGER_STEP_INTO ? dap_integer(call, call->arguments, "targetId", 0) : 0;
    uint64_t thread;
    TRY(dap_thread_argument(call, &thread));
    if (kind != DEBUGGER_STEP_OUT && granularity && string_equals(granularity, "instruction"))
        kind = DEBUGGER_STEP_INSTRUCTION;
    struct debugger *debugger = call->session->debugger;
    TRY(target ? debugger_step_into_call(debugger, thread, target) : debugger_step(debugger, thread, 0, kind));
    references_end_stop(&call->session->references);
    return NULL;
}

struct error *dap_next(struct dap_call *call) {
    return step(call, DEBUGGER_STEP_OVER);
}

struct error *dap_step_in(struct dap_call *call) {
    return step(call, DEBUGGER_STEP_INTO);
}

struct error *dap_step_in_targets(struct dap_call *call) {
    struct debugger_frame frame;
    struct debugger_calls calls = {0};
    dap_required(call, call->arguments, "frameId");
    TRY(dap_frame_argument(call, &frame));
    if (!frame.depth)
        TRY(debugger_list_calls(call->session->debugger, frame.thread, &call->arena, &calls));
    json_object *targets = dap_put_array(call->body, "targets");
    for (const struct debugger_call *each = calls.items; each && each < calls.items + calls.count; each++) {
        const char *dot = each->class_name ? strrchr(each->class_name, '.') : NULL;
        json_object *target = dap_put_object(targets, NULL);
        dap_put_integer(target, "id", each->id);
        dap_put_text(target, "label",
                     each->class_name
                         ? arena_printf(&call->arena, "%s.%s", dot ? dot + 1 : each->class_name, each->method_name)
                         : each->method_name);
    }
    return NULL;
}

struct error *dap_step_out(struct dap_call *call) {
    return step(call, DEBUGGER_STEP_OUT);
}

struct error *dap_pause(struct dap_call *call) {
    struct dap_session *session = call->session;
    /* All threads stop, so one that the client has made up does no harm. */
    if (!debugger_is_stopped(session->debugger) || debugger_are_others_running(session->debugger))
        error_free(dap_thread_argument(call, &session->thread_to_pause));
    return debugger_pause(session->debugger);
}

struct error *dap_restart_frame(struct dap_call *call) {
    struct dap_session *session = call->session;
    struct debugger_frame frame;
    dap_required(call, call->arguments, "frameId");
    TRY(dap_frame_argument(call, &frame));
    TRY(debugger_pop(session->debugger, frame.thread, frame.depth));
    references_end_stop(&session->references);
    session->stop = (struct debugger_event){.reason = DEBUGGER_AFTER_STEP, .thread = frame.thread};
    struct error *error = debugger_step(session->debugger, frame.thread, 0, DEBUGGER_STEP_INTO);
    session->is_restarting_frame = !error;
    if (error)
        dap_invalidate(session);
    return error;
}
