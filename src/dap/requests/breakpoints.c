/* The requests that set breakpoints of each kind. */
#include "base/cstring.h"
#include "base/require.h"
#include "dap/session.h"
#include "debugger/sources/lambdas.h"

#define BLANKS " \t\r\n"

/* An editor sends an empty string for a field that the user has cleared. */
static const char *filled_text(struct dap_call *call, json_object *object, const char *key) {
    const char *text = dap_text(call, object, key);
    return text && text[strspn(text, BLANKS)] ? text : NULL;
}

static bool stops_alone(struct dap_call *call, json_object *breakpoint) {
    const char *mode = dap_text(call, breakpoint, "mode");
    return string_equals_or_null(mode, "thread") || (call->session->stops_alone && !string_equals_or_null(mode, "all"));
}

static struct wanted_breakpoint *read_common(struct dap_call *call, struct dap_objects items,
                                             enum breakpoint_kind kind) {
    struct wanted_breakpoint *wanted = arena_allocate(&call->arena, items.count + 1, sizeof *wanted);
    for (size_t i = 0; i < items.count; i++)
        wanted[i].spec = (struct breakpoint_spec){.kind = kind,
                                                  .stops_alone = stops_alone(call, items.items[i]),
                                                  .condition = filled_text(call, items.items[i], "condition"),
                                                  .hits = filled_text(call, items.items[i], "hitCondition"),
                                                  .message = filled_text(call, items.items[i], "logMessage")};
    return wanted;
}

static struct error *replace_and_answer(struct dap_call *call, const char *set, struct wanted_breakpoint *wanted,
                                        size_t count) {
    TRY(dap_replace_breakpoints(call, set, wanted, count));
    json_object *results = dap_put_array(call->body, "breakpoints");
    for (size_t i = 0; i < count; i++) {
        json_object *result = dap_put_object(results, NULL);
        dap_describe_breakpoint(call->session, result, &wanted[i]);
        /* Some clients match the answers to their breakpoints by line. */
        if (wanted[i].refusal && wanted[i].spec.line)
            dap_put_integer(result, "line", wanted[i].spec.line - 1 + call->session->first_line);
    }
    return NULL;
}

/* A source from an archive has its name in adapterData, which outlasts the session that its reference is good for. */
static struct error *name_source(struct dap_call *call, json_object *source, bool is_used, const char **set,
                                 const char **name) {
    const char *path = dap_text(call, source, "path");
    int reference = dap_integer(call, source, "sourceReference", 0);
    const struct archived_source *archived = references_find_source(&call->session->references, reference);
    json_object *data = json_object_object_get(source, "adapterData");
    if (json_object_is_type(data, json_type_string) || archived) {
        *set = *name = json_object_is_type(data, json_type_string) ? json_object_get_string(data) : archived->name;
        return NULL;
    }
    *set = path ? path : "";
    if (!path)
        return error_new(ERROR_USAGE, "the source has no path");
    /* A file that has lost its last breakpoint must not take the place of a namesake. */
    return !is_used ? NULL : sources_add_file(call->session->sources, path, name);
}

static void warn_of_same_name(struct dap_session *session, const char *set, const char *name) {
    VECTOR_EACH (owned, &session->breakpoints) {
        const struct breakpoint *other = debugger_breakpoint(session->debugger, owned->id);
        if (other && other->spec.kind == BREAKPOINT_FILE_LINE && string_equals(other->spec.target, name) &&
            !string_equals(owned->set, set)) {
            dap_send_line(&session->outbox, "important",
                          "The JVM knows both %s and %s as %s, so a stop may show the wrong one; keep breakpoints in "
                          "one of them",
                          owned->set, set, name);
            return;
        }
    }
}

/* A column on a line with lambdas means the innermost one around it, or else the code outside them. */
static void choose_lambda(struct dap_call *call, struct breakpoint_spec *spec, int column) {
    struct line_lambdas lambdas = sources_find_lambdas(call->session->sources, spec->target, spec->line, &call->arena);
    spec->outline = lambdas.outline;
    spec->lambda = lambdas.count ? OUTSIDE_LAMBDAS : 0;
    for (size_t i = 0; i < lambdas.count; i++) {
        if (lambdas.items[i].start <= column && column < lambdas.items[i].end)
            spec->lambda = (int)i + 1;
    }
}

static void put_location(struct dap_call *call, json_object *locations, int line, int column) {
    json_object *location = dap_put_object(locations, NULL);
    dap_put_integer(location, "line", line);
    dap_put_integer(location, "column", column + call->session->first_column);
}

struct error *dap_breakpoint_locations(struct dap_call *call) {
    struct dap_session *session = call->session;
    json_object *arguments = call->arguments,
                *source = dap_object(call, arguments, dap_required(call, arguments, "source"));
    int first = dap_integer(call, arguments, dap_required(call, arguments, "line"), 0);
    int last = dap_integer(call, arguments, "endLine", first);
    int from = dap_integer(call, arguments, "column", 0) - session->first_column;
    int to = dap_integer(call, arguments, "endColumn", INT32_MAX) - session->first_column;
    const char *set, *name = "";
    TRY(dap_check(call));
    TRY(name_source(call, source, true, &set, &name));
    REQUIRE(name);
    json_object *locations = dap_put_array(call->body, "breakpoints");
    struct source *file = sources_find(session->sources, name + (*name == '/'));
    if (file)
        TRY(source_read(session->sources, file));
    for (int line = first; file && line <= last && (size_t)(line - session->first_line) < file->line_count; line++) {
        struct line_lambdas lambdas =
            sources_find_lambdas(session->sources, name, line + 1 - session->first_line, &call->arena);
        for (size_t i = lambdas.count && lambdas.items[0].start == lambdas.first_column; i <= lambdas.count; i++) {
            int column = i ? lambdas.items[i - 1].start : lambdas.first_column;
            if ((line > first || column >= from) && (line < last || column <= to))
                put_location(call, locations, line, column);
        }
    }
    return NULL;
}

struct error *dap_set_breakpoints(struct dap_call *call) {
    json_object *source = dap_object(call, call->arguments, dap_required(call, call->arguments, "source"));
    struct dap_objects items = dap_objects(call, call->arguments, "breakpoints");
    struct wanted_breakpoint *wanted = read_common(call, items, BREAKPOINT_FILE_LINE);
    const char *set, *name = NULL;
    struct error *error = name_source(call, source, items.count, &set, &name);
    for (size_t i = 0; i < items.count; i++) {
        int line = dap_integer(call, items.items[i], dap_required(call, items.items[i], "line"), 0);
        wanted[i].spec.target = name;
        wanted[i].spec.line = MIN_OF(line, INT32_MAX - 1) + 1 - call->session->first_line;
        int column = dap_integer(call, items.items[i], "column", -1);
        if (name && column >= call->session->first_column)
            choose_lambda(call, &wanted[i].spec, column - call->session->first_column);
        wanted[i].refusal = error ? arena_printf(&call->arena, "%s", error->message) : NULL;
    }
    error_free(error);
    set = arena_printf(&call->arena, "source %s", set);
    if (name)
        warn_of_same_name(call->session, set, name);
    return replace_and_answer(call, set, wanted, items.count);
}

struct error *dap_set_function_breakpoints(struct dap_call *call) {
    struct dap_objects items = dap_objects(call, call->arguments, "breakpoints");
    struct wanted_breakpoint *wanted = read_common(call, items, BREAKPOINT_METHOD);
    for (size_t i = 0; i < items.count; i++)
        wanted[i].spec.target = dap_required_text(call, items.items[i], "name");
    return replace_and_answer(call, "functions", wanted, items.count);
}

typedef VECTOR(struct wanted_breakpoint) wanted_vector;

/* A filter's condition is a list of classes, each of which becomes a breakpoint. */
static void add_filter(struct dap_call *call, wanted_vector *wanted, const char *filter, const char *classes) {
    struct wanted_breakpoint one = {.spec = {.kind = BREAKPOINT_EXCEPTION,
                                             .stops_alone = call->session->stops_alone,
                                             .on_caught = string_equals(filter, "caught"),
                                             .on_uncaught = string_equals(filter, "uncaught")}};
    if (!one.spec.on_caught && !one.spec.on_uncaught)
        one.refusal = arena_printf(&call->arena, "there is no filter `%s`; use caught or uncaught", filter);
    char *rest = arena_printf(&call->arena, "%s", classes ? classes : "");
    one.spec.target = strtok_r(rest, "," BLANKS, &rest);
    do
        VECTOR_PUSH(wanted, one);
    while ((one.spec.target = strtok_r(NULL, "," BLANKS, &rest)));
}

struct error *dap_set_exception_breakpoints(struct dap_call *call) {
    struct debugger_names filters = dap_texts(call, call->arguments, "filters");
    struct dap_objects options = dap_objects(call, call->arguments, "filterOptions");
    size_t count = filters.count + options.count;
    size_t *starts = arena_allocate(&call->arena, count + 1, sizeof *starts);
    wanted_vector wanted = {0};
    for (size_t i = 0; i < count; starts[++i] = wanted.count) {
        json_object *option = i < filters.count ? NULL : options.items[i - filters.count];
        add_filter(call, &wanted, option ? dap_required_text(call, option, "filterId") : filters.items[i],
                   dap_text(call, option, "condition"));
    }
    struct error *error = dap_replace_breakpoints(call, "exceptions", wanted.items, wanted.count);
    json_object *results = dap_put_array(call->body, "breakpoints");
    for (size_t i = 0; i < count && !error; i++) {
        size_t shown = starts[i];
        while (shown + 1 < starts[i + 1] && !wanted.items[shown].refusal)
            shown++;
        for (size_t each = starts[i]; each < starts[i + 1]; each++)
            if (wanted.items[each].id)
                dap_find_breakpoint(call->session, wanted.items[each].id)->known_as = wanted.items[shown].id;
        dap_describe_breakpoint(call->session, dap_put_object(results, NULL), &wanted.items[shown]);
    }
    VECTOR_FREE(&wanted);
    return error;
}

/* See data_info.c for the form of a dataId. */
struct error *dap_set_data_breakpoints(struct dap_call *call) {
    struct dap_objects items = dap_objects(call, call->arguments, "breakpoints");
    struct wanted_breakpoint *wanted = read_common(call, items, BREAKPOINT_FIELD);
    for (size_t i = 0; i < items.count; i++) {
        const char *id = dap_required_text(call, items.items[i], "dataId");
        const char *access = dap_text(call, items.items[i], "accessType");
        size_t length = strcspn(id, " ");
        wanted[i].spec.target = arena_copy_text(&call->arena, id, length);
        wanted[i].spec.object = strtoull(id + length, NULL, 10);
        wanted[i].spec.on_read = access && string_starts_with(access, "read");
        wanted[i].spec.on_write = !access || !string_equals(access, "read");
    }
    return replace_and_answer(call, "data", wanted, items.count);
}
