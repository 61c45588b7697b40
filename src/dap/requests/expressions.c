/* The evaluate, setExpression and completions requests. */
#include "base/cstring.h"
#include "dap/session.h"

#include <ctype.h>

/* The protocol counts columns in UTF-16 code units. */
static int units_of_byte(char byte) {
    return (byte & 0xc0) == 0x80 ? 0 : (byte & 0xf8) == 0xf0 ? 2 : 1;
}

static int count_units(const char *text, size_t size) {
    int units = 0;
    for (size_t i = 0; i < size && text[i]; i++)
        units += units_of_byte(text[i]);
    return units;
}

static size_t size_of_units(const char *text, int units) {
    size_t size = 0;
    while (text[size] && text[size] != '\n' && (units -= units_of_byte(text[size])) >= 0)
        size++;
    return size;
}

static struct error *with_column(struct error *error, const char *expression, int offset) {
    if (!error || offset < 0)
        return error;
    struct error *placed = error_new(error->kind, "column %d: %s", count_units(expression, offset) + 1, error->message);
    error_free(error);
    return placed;
}

/* Only a plain name or path can be extended into an expression for a child, and evaluated again without harm. */
static bool is_path(const char *expression) {
    return !strpbrk(expression, "()+-*/%=<>!&|^~?:\"' \t\n");
}

void dap_send_remark(struct dap_session *session, const struct debugger_variable *result) {
    if (result->remark)
        dap_send_line(&session->outbox, "important", "Note: %s", result->remark);
}

static struct error *evaluate(struct dap_call *call, const char *expression, enum debugger_evaluation how,
                              const char *key, bool is_for_reading, int *offset) {
    struct dap_session *session = call->session;
    struct debugger_frame frame;
    TRY(dap_frame_argument(call, &frame));
    struct arena *arena = &session->references.stop_arena;
    struct debugger_variable *result = ARENA_NEW(arena, struct debugger_variable);
    struct error *error = debugger_evaluate(session->debugger, frame, expression, how, arena, result, offset);
    program_output_flush(session->program_output);
    if (error)
        return error;
    const char *path = is_path(expression) ? arena_printf(arena, "%s", expression) : NULL;
    if (result->remark && is_for_reading)
        result->text = arena_printf(arena, "%s (%s)", result->text, result->remark);
    else
        dap_send_remark(session, result);
    dap_put_value(
        session, call->body, key,
        (struct handle){.frame = frame, .value = result, .expression = path, .is_of_hover = how & DEBUGGER_READ_ONLY});
    return NULL;
}

#define INSTANCES_COMMAND "/instances "

/* Unlike other commands of the console, it gives a value that can be opened. */
static struct error *list_instances(struct dap_call *call, const char *name) {
    enum {
        MOST_INSTANCES = 1000
    };
    struct dap_session *session = call->session;
    struct handle handle = {.kind = HANDLE_LIST};
    TRY(dap_frame_argument(call, &handle.frame));
    name += strspn(name, " ");
    TRY(debugger_instances(session->debugger, handle.frame, name, MOST_INSTANCES, &session->references.stop_arena,
                           &handle.list));
    size_t total = handle.list.total_elements;
    const char *rest =
        handle.list.count < total ? arena_printf(&call->arena, ", of which %zu are listed", handle.list.count) : "";
    dap_put_text(call->body, "result", arena_printf(&call->arena, "%zu of %s%s", total, name, rest));
    handle.list.total_elements = 0;
    dap_put_integer(call->body, "variablesReference", total ? references_add_handle(&session->references, handle) : 0);
    return NULL;
}

struct error *dap_evaluate(struct dap_call *call) {
    const char *expression = dap_required_text(call, call->arguments, "expression");
    const char *context = dap_text(call, call->arguments, "context");
    TRY(dap_check(call));
    context = context ? context : "repl";
    if (string_equals(context, "repl") && string_starts_with(expression, INSTANCES_COMMAND))
        return list_instances(call, expression + strlen(INSTANCES_COMMAND));
    if (string_equals(context, "repl") && expression[0] == '/' && expression[1] != '*') {
        const char *answer;
        TRY(dap_run_console_command(call, expression, &answer));
        dap_put_text(call->body, "result", answer);
        dap_put_integer(call->body, "variablesReference", 0);
        return NULL;
    }
    /* Moving the mouse must not change the program. */
    enum debugger_evaluation how = string_equals(context, "hover")   ? DEBUGGER_READ_ONLY
                                   : string_equals(context, "watch") ? 0
                                                                     : DEBUGGER_AT_LENGTH;
    how |= string_equals(context, "repl") ? DEBUGGER_AS_RESULT : 0;
    int offset = -1;
    struct error *error = evaluate(call, expression, how, "result", !string_equals(context, "clipboard"), &offset);
    return with_column(error, expression, offset);
}

struct error *dap_set_expression(struct dap_call *call) {
    const char *place = dap_required_text(call, call->arguments, "expression");
    const char *value = dap_required_text(call, call->arguments, "value");
    return evaluate(call, arena_printf(&call->arena, "(%s) = %s", place, value), 0, "value", false, NULL);
}

/* Editors disagree on whether `start` counts from 0 or from 1, but without it all replace the word before the cursor.
 */
static bool is_at_word_start(const char *typed, size_t start) {
    size_t word = strlen(typed);
    while (word && (isalnum((unsigned char)typed[word - 1]) || typed[word - 1] == '_'))
        word--;
    return word == start;
}

struct error *dap_completions(struct dap_call *call) {
    struct dap_session *session = call->session;
    const char *text = dap_required_text(call, call->arguments, "text");
    int line = dap_integer(call, call->arguments, "line", session->first_line) - session->first_line;
    int column = dap_integer(call, call->arguments, dap_required(call, call->arguments, "column"), 0);
    struct debugger_frame frame;
    TRY(dap_frame_argument(call, &frame));
    const char *line_start = text;
    for (const char *end; line-- > 0 && (end = strchr(line_start, '\n'));)
        line_start = end + 1;
    size_t size = line_start - text + size_of_units(line_start, column - session->first_column), start = 0;
    const char *typed = arena_copy_text(&call->arena, text, size);
    struct debugger_names names = debugger_complete(session->debugger, frame, typed, &call->arena, &start);
    json_object *targets = dap_put_array(call->body, "targets");
    for (size_t i = 0; i < names.count; i++) {
        json_object *target = dap_put_object(targets, NULL);
        dap_put_text(target, "label", names.items[i]);
        if (is_at_word_start(typed, start))
            continue;
        dap_put_integer(target, "start", count_units(typed, start) + session->first_column);
        dap_put_integer(target, "length", count_units(typed + start, size - start));
    }
    return NULL;
}
