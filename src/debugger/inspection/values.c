#include "debugger/host/enclosing.h"
#include "debugger/host/host.h"
#include "debugger/host/scope.h"
#include "debugger/host/variables.h"
#include "debugger/inspection/variables.h"
#include "debugger/program/classes.h"
#include "debugger/program/frames.h"
#include "debugger/session/session.h"
#include "expr/print/print.h"

enum {
    LINE_WIDTH = 100
};

/* Over a link that is faster than this, nobody notices further round trips. */
static const double SLOW_LINK_SECONDS = 0.005;

struct variable_origin {
    struct expr_value value;
    struct expr_place place;
    struct expr_local local;
};

static const char *keep(struct arena *arena, const char *text) {
    return arena_copy_text(arena, text, strlen(text));
}

static const char *type_name(struct arena *arena, const char *signature) {
    struct buffer name = {0};
    expr_add_type_name(&name, signature, true);
    const char *copy = arena_copy_text(arena, name.data, name.length);
    buffer_free(&name);
    return copy;
}

struct debugger_variable make_variable(struct arena *arena, const char *name, struct expr_value value,
                                       struct expr_place place) {
    struct variable_origin *origin = ARENA_NEW(arena, struct variable_origin);
    *origin = (struct variable_origin){.value = value, .place = place};
    if (value.kind == EXPR_TEXT || value.kind == EXPR_ABSENT)
        origin->value.text = keep(arena, value.text);
    if (place.signature)
        origin->place.signature = keep(arena, place.signature);
    if (place.kind == EXPR_IN_LOCAL) {
        origin->local = *place.local;
        origin->local.name = keep(arena, place.local->name);
        origin->local.signature = origin->place.signature;
        origin->local.generic = arena_copy_string(arena, place.local->generic);
        origin->place.local = &origin->local;
    }
    struct debugger_variable variable = {.name = name ? keep(arena, name) : NULL,
                                         .is_missing = value.kind == EXPR_ABSENT,
                                         .object = value.kind == EXPR_OBJECT ? value.object : 0,
                                         .origin = origin};
    if (place.kind == EXPR_IN_FIELD) {
        variable.field = arena_printf(arena, "%s.%s", ((struct class *)place.field->holder)->name, place.field->name);
        variable.field_object = place.object;
    }
    return variable;
}

static void summarize(struct debugger *debugger, const struct expr_value *values, size_t count,
                      struct expr_limits limits, struct expr_summary *summaries) {
    size_t known = debugger->lasting.questions.by_hash.count;
    expr_summarize(&debugger->host, values, count, limits, summaries);
    /* A class that is new is worth its round trips, as they are made only once. */
    if (limits.round_trips && debugger->lasting.questions.by_hash.count != known) {
        limits.round_trips = 0;
        expr_summarize(&debugger->host, values, count, limits, summaries);
    }
}

struct error *print_variables(struct debugger *debugger, struct debugger_variable *variables, size_t count,
                              struct expr_limits limits, struct arena *arena) {
    struct expr_value *values = arena_allocate(&debugger->host.arena, count, sizeof *values);
    struct expr_summary *summaries = arena_allocate(&debugger->host.arena, count, sizeof *summaries);
    for (size_t i = 0; i < count; i++)
        values[i] = variables[i].origin->value;
    summarize(debugger, values, count, limits, summaries);
    for (size_t i = 0; i < count; i++) {
        const char *declared = variables[i].origin->place.signature;
        variables[i].text = keep(arena, variables[i].is_missing ? values[i].text : summaries[i].text);
        variables[i].type =
            !*summaries[i].type && declared ? type_name(arena, declared) : keep(arena, summaries[i].type);
        variables[i].element_count = (size_t)summaries[i].indexed;
        variables[i].added_fields = summaries[i].added_fields;
        variables[i].has_children = summaries[i].indexed || summaries[i].has_named;
    }
    return debugger->wire.failure || debugger->wire.is_stalled ? wire_check(&debugger->wire) : NULL;
}

static struct error *print_list(struct debugger *debugger, struct debugger_variables *variables, struct arena *arena) {
    struct expr_limits limits = EXPR_IN_BRIEF;
    limits.round_trips = debugger->options.limits_round_trips && debugger->round_trip_seconds > SLOW_LINK_SECONDS;
    return print_variables(debugger, variables->items, variables->count, limits, arena);
}

struct expr_value value_or_reason(struct debugger *debugger, struct error *error, struct expr_value value) {
    if (error)
        value = (struct expr_value){.kind = EXPR_ABSENT, .text = keep(&debugger->host.arena, error->message)};
    error_free(error);
    return value;
}

static struct error *enter_scope(struct debugger *debugger, struct debugger_frame frame, bool may_change,
                                 size_t *arguments) {
    TRY(host_enter(debugger, frame, may_change, arguments));
    return host_add_enclosing(debugger);
}

static struct error *enter_frame(struct debugger *debugger, struct debugger_frame frame, size_t *arguments) {
    session_enter(debugger);
    struct frame found;
    TRY(frame_at(debugger, frame, &found));
    return enter_scope(debugger, frame, false, arguments);
}

struct error *debugger_locals(struct debugger *debugger, struct debugger_frame frame, struct arena *arena,
                              struct debugger_variables *variables) {
    size_t arguments = 0;
    TRY(enter_frame(debugger, frame, &arguments));
    struct expr_host *host = &debugger->host;
    struct expr_frame scope = host->frame;
    size_t count = scope.has_this + scope.local_count;
    *variables = (struct debugger_variables){
        arena_allocate(arena, count, sizeof *variables->items), count,
        .remark =
            scope.lacks_names ? "the class was compiled without -g, so only the arguments are known, by number" : NULL};
    struct reply *reply;
    for (size_t i = 0; i < count; i++)
        TRY(ask_local(debugger, i < scope.has_this ? NULL : &scope.locals[i - scope.has_this], &reply));
    for (size_t i = 0; i < count; i++) {
        const struct expr_local *local = i < scope.has_this ? NULL : &scope.locals[i - scope.has_this];
        struct expr_value value = {0};
        struct error *error = host->ops->read_local(host, local, &value);
        struct expr_place place =
            local ? expr_local_place(local) : (struct expr_place){.signature = scope.class->signature};
        if (!error && local)
            error = expr_open_box(host, &place);
        if (!error && place.field)
            error = host->ops->read_fields(host, place.object, &place.field, 1, &value);
        variables->items[i] =
            make_variable(arena, local ? local->name : "this", value_or_reason(debugger, error, value), place);
        variables->items[i].is_argument = local && i - scope.has_this < arguments;
        if (!variables->remark)
            variables->remark = enclosing_doubt(debugger, local);
    }
    return print_list(debugger, variables, arena);
}

struct error *debugger_statics(struct debugger *debugger, struct debugger_frame frame, struct arena *arena,
                               struct debugger_variables *variables) {
    TRY(enter_frame(debugger, frame, NULL));
    struct expr_host *host = &debugger->host;
    struct expr_class *class = host->frame.class;
    if (!class)
        return error_new(ERROR_FAILED, "the thread is running; stop the program first");
    TRY(class_load_shape(debugger, (struct class *)class));
    const struct expr_member **fields = arena_allocate(&host->arena, class->field_count, sizeof *fields);
    size_t count = 0;
    for (size_t i = 0; i < class->field_count; i++) {
        if (class->fields[i].access & ACC_STATIC)
            fields[count++] = &class->fields[i];
    }
    struct expr_value *values = arena_allocate(&host->arena, count, sizeof *values);
    TRY(host->ops->read_fields(host, 0, fields, count, values));
    *variables = (struct debugger_variables){arena_allocate(arena, count, sizeof *variables->items), .count = count};
    for (size_t i = 0; i < count; i++)
        variables->items[i] = make_variable(
            arena, fields[i]->name, values[i],
            (struct expr_place){.kind = EXPR_IN_FIELD, .signature = fields[i]->signature, .field = fields[i]});
    return print_list(debugger, variables, arena);
}

static struct error *list_children(struct debugger *debugger, struct expr_children children, size_t first, size_t count,
                                   struct arena *arena, struct debugger_variables *variables) {
    first = MIN_OF(first, children.count);
    count = MIN_OF(count, children.count - first);
    *variables = (struct debugger_variables){arena_allocate(arena, count, sizeof *variables->items), .count = count};
    for (size_t i = 0; i < count; i++) {
        const struct expr_child *child = &children.items[first + i];
        variables->items[i] = make_variable(arena, child->name, child->value, child->place);
        variables->items[i].accessor = child->accessor ? keep(arena, child->accessor) : NULL;
    }
    return print_variables(debugger, variables->items, count, EXPR_IN_BRIEF, arena);
}

static struct error *list_fields(struct debugger *debugger, const struct debugger_variable *parent, size_t first,
                                 size_t count, struct arena *arena, struct debugger_variables *variables) {
    struct expr_children children;
    TRY(expr_named_children(&debugger->host, parent->origin->value, &children));
    return list_children(debugger, children, first, count, arena, variables);
}

struct error *debugger_fields(struct debugger *debugger, const struct debugger_variable *parent, struct arena *arena,
                              struct debugger_variables *variables) {
    session_enter(debugger);
    TRY(host_enter(debugger, (struct debugger_frame){0}, false, NULL));
    return list_fields(debugger, parent, 0, SIZE_MAX, arena, variables);
}

struct error *debugger_children(struct debugger *debugger, const struct debugger_variable *parent, size_t first,
                                size_t count, struct arena *arena, struct debugger_variables *variables) {
    session_enter(debugger);
    TRY(host_enter(debugger, (struct debugger_frame){0}, false, NULL));
    /* A hurried summary may not have come as far as the number of elements. */
    struct debugger_variable whole = *parent;
    if (!whole.element_count)
        TRY(print_variables(debugger, &whole, 1, EXPR_IN_BRIEF, arena));
    if (!whole.element_count)
        return list_fields(debugger, parent, first, count, arena, variables);
    first = MIN_OF(first, whole.element_count);
    struct expr_children children;
    TRY(expr_indexed_children(&debugger->host, parent->origin->value, (int64_t)first,
                              (int64_t)MIN_OF(count, whole.element_count - first), &children));
    TRY(list_children(debugger, children, 0, SIZE_MAX, arena, variables));
    variables->total_elements = whole.element_count;
    return NULL;
}

/* From characters, counted from 1, to bytes. */
static int offset_of_column(const char *text, size_t column) {
    int offset = 0;
    for (size_t at = 1; at < column && text[offset]; at++) {
        do
            offset++;
        while ((text[offset] & 0xc0) == 0x80);
    }
    return column ? offset : -1;
}

/* A name that was taken for a field may be the cause. */
static struct error *with_remark(struct error *error, const char *remark) {
    if (!error || !remark)
        return error;
    struct error *longer = error_new(error->kind, "%s (%s)", error->message, remark);
    error_free(error);
    return longer;
}

struct error *debugger_evaluate(struct debugger *debugger, struct debugger_frame frame, const char *expression,
                                enum debugger_evaluation how, struct arena *arena, struct debugger_variable *result,
                                int *column) {
    session_enter(debugger);
    size_t fault = 0;
    struct expr_value value = {0};
    struct error *error = enter_scope(debugger, frame, !(how & DEBUGGER_READ_ONLY), NULL);
    if (!error)
        error = expr_run(&debugger->host, expression, &value, &fault);
    if (column)
        *column = error ? offset_of_column(expression, fault) : -1;
    TRY(with_remark(error, debugger->host.remark));
    if (how & DEBUGGER_AS_RESULT)
        variables_note(debugger, LAST_RESULT, value);
    *result = make_variable(arena, NULL, value, (struct expr_place){0});
    result->remark = debugger->host.remark ? keep(arena, debugger->host.remark) : NULL;
    struct expr_limits limits = how & DEBUGGER_AT_LENGTH ? EXPR_IN_FULL : EXPR_IN_BRIEF;
    limits.width = how & DEBUGGER_IN_LINES ? LINE_WIDTH : 0;
    return print_variables(debugger, result, 1, limits, arena);
}

struct error *debugger_assign(struct debugger *debugger, struct debugger_frame frame,
                              const struct debugger_variable *variable, const char *expression, struct arena *arena,
                              struct debugger_variable *result) {
    TRY(session_check_writable(debugger));
    session_enter(debugger);
    struct expr_place place = variable->origin->place;
    if (place.kind == EXPR_NOWHERE)
        return variable->name
                   ? error_new(ERROR_FAILED, "%s cannot be assigned to; call a method of its collection instead",
                               variable->name)
                   : error_new(ERROR_FAILED, "a result cannot be assigned to");
    TRY(enter_scope(debugger, frame, true, NULL));
    struct expr_value value;
    TRY(expr_assign(&debugger->host, &place, expression, &value, NULL));
    *result = make_variable(arena, variable->name, value, place);
    result->remark = debugger->host.remark ? keep(arena, debugger->host.remark) : NULL;
    return print_variables(debugger, result, 1, EXPR_IN_BRIEF, arena);
}
