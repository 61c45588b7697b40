#include "debugger/host/variables.h"

#include "base/cstring.h"
#include "debugger/program/objects.h"

static struct session_variable *find_variable(struct debugger *debugger, const char *name) {
    VECTOR_EACH (variable, &debugger->variables)
        if (string_equals(variable->name, name))
            return variable;
    return NULL;
}

static bool is_automatic(const char *name) {
    return string_equals(name, LAST_RESULT) || string_equals(name, LAST_RETURNED);
}

struct error *host_read_variable(struct expr_host *host, const char *name, struct expr_value *out) {
    struct debugger *debugger = (struct debugger *)host;
    const struct session_variable *variable = find_variable(debugger, name);
    if (!variable)
        return error_new(ERROR_NOT_FOUND, "%s is not set", name);
    *out = variable->value;
    if (out->kind == EXPR_TEXT)
        out->text = arena_copy_string(&host->arena, out->text);
    if (out->kind != EXPR_OBJECT || !out->object)
        return NULL;
    struct error *error = host->ops->object_at(host, out->object, &out->object);
    if (!error || !is_automatic(name) || debugger->wire.failure)
        return error;
    error_free(error); /* This says what to do about it. */
    return error_new(ERROR_FAILED, "the object in %s has been collected; `$name = %s` keeps one", name, name);
}

static void store(struct debugger *debugger, const char *name, struct expr_value value) {
    if (value.kind == EXPR_TEXT)
        value.text = memory_copy_string(value.text);
    struct session_variable *variable = find_variable(debugger, name);
    if (!variable) {
        VECTOR_PUSH(&debugger->variables, (struct session_variable){memory_copy_string(name), value});
        return;
    }
    if (variable->value.kind == EXPR_TEXT)
        free((char *)variable->value.text);
    if (variable->value.kind == EXPR_OBJECT && variable->value.object && !is_automatic(name))
        object_let_go(debugger, variable->value.object);
    variable->value = value;
}

struct error *host_write_variable(struct expr_host *host, const char *name, struct expr_value value) {
    struct debugger *debugger = (struct debugger *)host;
    if (is_automatic(name))
        return error_new(ERROR_FAILED, "%s is set by the debugger; choose a name such as $kept", name);
    if (value.kind == EXPR_OBJECT && value.object)
        object_keep(debugger, value.object);
    store(debugger, name, value);
    return NULL;
}

void variables_note(struct debugger *debugger, const char *name, struct expr_value value) {
    if (value.kind != EXPR_VOID && value.kind != EXPR_ABSENT)
        store(debugger, name, value);
}

void variables_free(struct debugger *debugger) {
    VECTOR_EACH (variable, &debugger->variables) {
        free(variable->name);
        if (variable->value.kind == EXPR_TEXT)
            free((char *)variable->value.text);
    }
    VECTOR_FREE(&debugger->variables);
    VECTOR_FREE(&debugger->kept);
}
