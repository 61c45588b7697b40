/* The initialize request: what the client and the adapter can do. */
#include "base/cstring.h"
#include "dap/session.h"

static const char *const CAPABILITIES[] = {
    "supportsConfigurationDoneRequest",
    "supportsFunctionBreakpoints",
    "supportsConditionalBreakpoints",
    "supportsHitConditionalBreakpoints",
    "supportsLogPoints",
    "supportsDataBreakpoints",
    "supportsExceptionFilterOptions",
    "supportsExceptionInfoRequest",
    "supportsDelayedStackTraceLoading",
    "supportsEvaluateForHovers",
    "supportsClipboardContext",
    "supportsCompletionsRequest",
    "supportsSetVariable",
    "supportsSetExpression",
    "supportsSteppingGranularity",
    "supportsStepInTargetsRequest",
    "supportsBreakpointLocationsRequest",
    "supportsRestartFrame",
    "supportsTerminateRequest",
    "supportTerminateDebuggee",
};

static void add_exception_filter(json_object *filters, const char *name, const char *label, bool is_on) {
    json_object *filter = dap_put_object(filters, NULL);
    dap_put_text(filter, "filter", name);
    dap_put_text(filter, "label", label);
    dap_put_boolean(filter, "default", is_on);
    dap_put_boolean(filter, "supportsCondition", true);
    dap_put_text(filter, "conditionDescription", "Classes, as in java.io.IOException, NullPointerException");
}

static void add_mode(json_object *modes, const char *name, const char *label) {
    json_object *mode = dap_put_object(modes, NULL);
    dap_put_text(mode, "mode", name);
    dap_put_text(mode, "label", label);
    dap_put_text(dap_put_array(mode, "appliesTo"), NULL, "source");
}

struct error *dap_initialize(struct dap_call *call) {
    struct dap_session *session = call->session;
    session->first_line = dap_boolean(call, call->arguments, "linesStartAt1", true);
    session->first_column = dap_boolean(call, call->arguments, "columnsStartAt1", true);
    session->takes_invalidated_event = dap_boolean(call, call->arguments, "supportsInvalidatedEvent", false);
    session->has_terminals = dap_boolean(call, call->arguments, "supportsRunInTerminalRequest", false);
    const char *path_format = dap_text(call, call->arguments, "pathFormat");
    TRY(dap_check(call));
    if (path_format && !string_equals(path_format, "path"))
        return error_new(ERROR_UNSUPPORTED, "jloupe names files by their paths; set pathFormat to path");

    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        dap_put_boolean(call->body, CAPABILITIES[i], true);
    dap_put_text(dap_put_array(call->body, "completionTriggerCharacters"), NULL, ".");
    /* An editor may give each breakpoint the first mode, which must therefore leave it to the setting. */
    json_object *modes = dap_put_array(call->body, "breakpointModes");
    add_mode(modes, "default", "Suspend as the configuration says");
    add_mode(modes, "thread", "Suspend only its thread");
    add_mode(modes, "all", "Suspend all threads");
    json_object *filters = dap_put_array(call->body, "exceptionBreakpointFilters");
    add_exception_filter(filters, "caught", "Caught Exceptions", false);
    add_exception_filter(filters, "uncaught", "Uncaught Exceptions", true);
    return NULL;
}
