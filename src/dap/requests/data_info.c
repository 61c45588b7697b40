/* The dataBreakpointInfo request: which field a variable or an expression is. */
#include "dap/session.h"

#include <inttypes.h>

/* Leaves `*field` NULL, and gives a reason, for what cannot be watched. */
static struct error *find_data(struct dap_call *call, const char **field, uint64_t *object, const char **reason) {
    if (dap_integer(call, call->arguments, "variablesReference", 0)) {
        struct handle *container;
        const struct debugger_variable *member;
        TRY(dap_member_arguments(call, &container, &member));
        *field = member->field;
        *object = member->field_object;
        *reason = "only a field can be watched, as in Class.field or object.field";
        return NULL;
    }
    const char *expression = dap_required_text(call, call->arguments, "name");
    struct debugger_frame frame;
    TRY(dap_frame_argument(call, &frame));
    struct error *error = debugger_find_field(call->session->debugger, frame, expression, &call->arena, field, object);
    if (error) {
        *field = NULL;
        *reason = arena_printf(&call->arena, "%s", error->message);
    }
    error_free(error);
    return NULL;
}

/* A dataId is Class.field, and for one object's field a blank and the object's id. */
struct error *dap_data_breakpoint_info(struct dap_call *call) {
    const char *field = NULL, *reason = NULL;
    uint64_t object = 0;
    TRY(find_data(call, &field, &object, &reason));
    if (!field) {
        json_object_object_add(call->body, "dataId", NULL);
        dap_put_text(call->body, "description", reason);
        return NULL;
    }
    dap_put_text(call->body, "dataId", object ? arena_printf(&call->arena, "%s %" PRIu64, field, object) : field);
    dap_put_text(call->body, "description", field);
    json_object *access_types = dap_put_array(call->body, "accessTypes");
    dap_put_text(access_types, NULL, "write");
    dap_put_text(access_types, NULL, "read");
    dap_put_text(access_types, NULL, "readWrite");
    dap_put_boolean(call->body, "canPersist", !object);
    return NULL;
}
