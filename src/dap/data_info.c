/* The dataBreakpointInfo request: which field a variable or an expression is. */
#include "base/cstring.h"
#include "dap/session.h"

#include <inttypes.h>

static const struct debugger_variable *find_named(struct debugger_variables variables, const char *name) {
    for (size_t i = 0; i < variables.count; i++)
        if (string_equals(variables.items[i].name, name))
            return &variables.items[i];
    return NULL;
}

/* Leaves `*field` NULL if `owner` is no object with such a field. */
static struct error *find_field(struct dap_call *call, struct debugger_frame frame, const char *owner, const char *name,
                                const struct debugger_variable **field) {
    struct debugger *debugger = call->session->debugger;
    struct debugger_variable object = {0};
    struct debugger_variables fields = {0};
    error_free(debugger_evaluate(debugger, frame, owner, DEBUGGER_READ_ONLY, &call->arena, &object, NULL));
    if (object.object)
        TRY(debugger_fields(debugger, &object, &call->arena, &fields));
    *field = find_named(fields, name);
    return NULL;
}

static struct error *find_in_scope(struct dap_call *call, struct debugger_frame frame, const char *name,
                                   const struct debugger_variable **variable) {
    struct debugger_variables variables;
    TRY(debugger_locals(call->session->debugger, frame, &call->arena, &variables));
    if (!(*variable = find_named(variables, name)))
        TRY(find_field(call, frame, "this", name, variable));
    if (!*variable) {
        TRY(debugger_statics(call->session->debugger, frame, &call->arena, &variables));
        *variable = find_named(variables, name);
    }
    return NULL;
}

static struct error *find_data(struct dap_call *call, const struct debugger_variable **variable) {
    struct handle *container;
    if (dap_integer(call, call->arguments, "variablesReference", 0))
        return dap_member_arguments(call, &container, variable);
    const char *expression = dap_required_text(call, call->arguments, "name"), *dot = strrchr(expression, '.');
    struct debugger_frame frame;
    TRY(dap_frame_argument(call, &frame));
    if (!dot)
        return find_in_scope(call, frame, expression, variable);
    TRY(find_field(call, frame, arena_copy_text(&call->arena, expression, dot - expression), dot + 1, variable));
    if (!*variable) {
        /* Class.field, for a static field or for that of every object. */
        struct debugger_variable *named = ARENA_NEW(&call->arena, struct debugger_variable);
        named->field = expression;
        *variable = named;
    }
    return NULL;
}

/* A dataId is Class.field, and for one object's field a blank and the object's id. */
struct error *dap_data_breakpoint_info(struct dap_call *call) {
    const struct debugger_variable *variable;
    TRY(find_data(call, &variable));
    if (!variable || !variable->field) {
        json_object_object_add(call->body, "dataId", NULL);
        dap_put_text(call->body, "description", "only a field can be watched, as in Class.field or object.field");
        return NULL;
    }
    dap_put_text(call->body, "dataId",
                 variable->field_object
                     ? arena_printf(&call->arena, "%s %" PRIu64, variable->field, variable->field_object)
                     : variable->field);
    dap_put_text(call->body, "description", variable->field);
    json_object *access_types = dap_put_array(call->body, "accessTypes");
    dap_put_text(access_types, NULL, "write");
    dap_put_text(access_types, NULL, "read");
    dap_put_text(access_types, NULL, "readWrite");
    dap_put_boolean(call->body, "canPersist", !variable->field_object);
    return NULL;
}
