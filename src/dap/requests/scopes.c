/* The scopes and setVariable requests. */
#include "base/cstring.h"
#include "dap/session.h"

static void put_scope(struct dap_call *call, json_object *scopes, const char *name, struct handle handle) {
    json_object *scope = dap_put_object(scopes, NULL);
    dap_put_text(scope, "name", name);
    if (handle.kind == HANDLE_LOCALS)
        dap_put_text(scope, "presentationHint", "locals");
    dap_put_integer(scope, "variablesReference", references_add_handle(&call->session->references, handle));
    /* Editors then fetch the static fields only on demand, and not at each step. */
    dap_put_boolean(scope, "expensive", handle.kind == HANDLE_STATICS);
}

struct error *dap_scopes(struct dap_call *call) {
    struct debugger_frame frame;
    dap_required(call, call->arguments, "frameId");
    TRY(dap_frame_argument(call, &frame));
    json_object *scopes = dap_put_array(call->body, "scopes");
    put_scope(call, scopes, "Locals", (struct handle){.kind = HANDLE_LOCALS, .frame = frame});
    put_scope(call, scopes, "Statics", (struct handle){.kind = HANDLE_STATICS, .frame = frame});
    struct dap_session *session = call->session;
    if (session->stop.exception && session->stop.thread == frame.thread) {
        struct arena *arena = &session->references.stop_arena;
        struct debugger_variable *exception = ARENA_NEW(arena, struct debugger_variable);
        TRY(dap_read_object(session, session->stop.exception, arena, exception));
        put_scope(call, scopes, "Exception", (struct handle){.kind = HANDLE_VALUE, .frame = frame, .value = exception});
    }
    return NULL;
}

struct error *dap_member_arguments(struct dap_call *call, struct handle **container,
                                   const struct debugger_variable **member) {
    int number = dap_integer(call, call->arguments, dap_required(call, call->arguments, "variablesReference"), 0);
    const char *name = dap_required_text(call, call->arguments, "name");
    TRY(dap_check(call));
    TRY(references_find_container(&call->session->references, number, container));
    const struct listed_member *found = NULL;
    VECTOR_EACH (listed, &(*container)->members) {
        if (!string_equals(listed->variable->name, name))
            continue;
        if (found && found->change_count == listed->change_count && found->position != listed->position)
            return error_new(ERROR_FAILED, "several members are named `%s`; use an expression instead", name);
        found = listed;
    }
    if (!found)
        return error_new(ERROR_NOT_FOUND, "`%s` is not among the variables that were listed", name);
    return dap_refresh_member(call->session, *container, found, member);
}

struct error *dap_set_variable(struct dap_call *call) {
    struct dap_session *session = call->session;
    const char *expression = dap_required_text(call, call->arguments, "value");
    struct handle *container;
    const struct debugger_variable *member = NULL;
    TRY(dap_member_arguments(call, &container, &member));
    struct arena *arena = &session->references.stop_arena;
    struct debugger_variable *result = ARENA_NEW(arena, struct debugger_variable);
    TRY(debugger_assign(session->debugger, container->frame, member, expression, arena, result));
    dap_send_remark(session, result);
    dap_put_value(session, call->body, "value", (struct handle){.frame = container->frame, .value = result});
    return NULL;
}
