/* The ways in which a session ends. */
#include "dap/session.h"

#include <signal.h>
#include <unistd.h>

enum {
    EXIT_WAIT_MS = 5000, /* From the JVM's last word to its exit. */
    STATUS_WHEN_TERMINATED = 128 + SIGTERM,
};

void dap_release_target(struct dap_session *session) {
    /* The JVM first, as it would take the closing of the link for a detach, and run on. */
    program_output_stop(session->program_output);
    launched_free(session->jvm);
    debugger_free(session->debugger);
    if (session->core_server)
        session->core_opener.close(session->core_server);
    if (session->terminal_hold >= 0)
        close(session->terminal_hold);
    session->terminal_hold = -1;
    session->program_output = NULL;
    session->jvm = NULL;
    session->debugger = NULL;
    session->core_server = NULL;
    references_end_stop(&session->references);
}

void dap_end_session(struct dap_session *session, const struct debugger_event *end) {
    struct launched jvm = session->jvm ? *session->jvm : (struct launched){0};
    dap_release_target(session);
    if (end && jvm.signal)
        dap_send_line(&session->outbox, "important", "The JVM was killed by signal %d (%s)", jvm.signal,
                      strsignal(jvm.signal));
    else if (end && !jvm.has_ended)
        dap_send_line(&session->outbox, end->is_link_lost ? "important" : "console", "%s", end->text);
    if (jvm.has_ended && !jvm.is_outlived) {
        json_object *body = json_object_new_object();
        dap_put_integer(body, "exitCode", jvm.status);
        dap_send_event(&session->outbox, "exited", body);
    }
    dap_send_event(&session->outbox, "terminated", NULL);
}

void dap_await_exit(struct dap_session *session) {
    if (session->jvm)
        launched_wait(session->jvm, EXIT_WAIT_MS);
}

struct error *dap_leave(struct dap_session *session, bool terminates) {
    if (!session->debugger)
        return NULL;
    terminates &= !debugger_facts(session->debugger)->is_read_only;
    if (!terminates && session->jvm)
        launched_release(session->jvm);
    struct error *error =
        terminates ? debugger_terminate(session->debugger, STATUS_WHEN_TERMINATED) : debugger_detach(session->debugger);
    if (terminates && !error)
        dap_await_exit(session);
    /* Closing the link detaches as well, and a JVM of ours that will not end is killed. */
    if (!terminates || session->jvm) {
        error_free(error);
        error = NULL;
    }
    dap_end_session(session, NULL);
    return error;
}

/* A JVM of ours gets to run its shutdown hooks, with no breakpoint in their way. */
struct error *dap_terminate(struct dap_call *call) {
    struct dap_session *session = call->session;
    /* Editors send this for an attached JVM too, even as they close. Only a disconnect may end one. */
    if (!session->jvm)
        return dap_leave(session, false);
    for (const struct breakpoint *breakpoint; (breakpoint = debugger_breakpoint_after(session->debugger, 0));)
        TRY(debugger_remove_breakpoint(session->debugger, breakpoint->id));
    session->breakpoints.count = 0;
    session->is_terminating = true;
    references_end_stop(&session->references);
    TRY(debugger_resume(session->debugger));
    return launched_terminate(session->jvm);
}

struct error *dap_disconnect(struct dap_call *call) {
    bool terminates = dap_boolean(call, call->arguments, "terminateDebuggee", call->session->jvm);
    TRY(dap_check(call));
    return dap_leave(call->session, terminates);
}
