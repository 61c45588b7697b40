/* The commands about variables and expressions. */
#include "base/cstring.h"
#include "expr/expr.h"
#include "repl/commands.h"

enum {
    CHILDREN_SHOWN = 100
};

struct error *repl_check_syntax(struct repl *repl, const char *expression) {
    struct expr *parsed = NULL;
    repl_guess_sources(repl);
    struct error *error = expr_parse(expression, &parsed, &repl->fault_column);
    repl->fault_expression = error && repl->fault_column ? expression : NULL;
    expr_free(parsed);
    return error;
}

static struct error *evaluate(struct repl *repl, const char *expression, enum debugger_evaluation how,
                              struct debugger_variable *value) {
    int offset = -1;
    repl_guess_sources(repl);
    struct error *error = debugger_evaluate(repl->debugger, repl->frame, expression, how, &repl->arena, value, &offset);
    repl_follow_frame(repl);
    repl->fault_expression = offset < 0 ? NULL : expression;
    repl->fault_column = 1;
    for (int i = 0; i < offset; i++)
        repl->fault_column += (expression[i] & 0xc0) != 0x80;
    return error;
}

static struct error *show_value(struct repl *repl, const char *expression, int display) {
    struct debugger_variable value;
    enum debugger_evaluation layout = repl->terminal ? DEBUGGER_IN_LINES : 0;
    TRY(evaluate(repl, expression, display ? 0 : DEBUGGER_AT_LENGTH | DEBUGGER_AS_RESULT | layout, &value));
    repl_show(repl, (struct result){RESULT_VALUE, .text = expression, .value = &value, .display = display});
    return NULL;
}

struct error *command_print(struct repl *repl, const char *line) {
    return show_value(repl, line, 0);
}

struct error *command_locals(struct repl *repl, UNUSED const char *line) {
    TRY(repl_check_thread(repl));
    struct debugger_variables locals;
    TRY(debugger_locals(repl->debugger, repl->frame, &repl->arena, &locals));
    repl_show(repl, (struct result){RESULT_VARIABLES, .variables = &locals, .total = locals.count});
    return NULL;
}

/* Takes `from NUMBER` off the end of the line. */
static struct error *take_first(struct repl *repl, const char **line, size_t *first) {
    const char *last = strrchr(*line, ' ');
    const char *before = arena_copy_text(&repl->arena, *line, last ? last - *line : 0);
    if (last && string_ends_with(before, " from")) {
        TRY(read_optional_number(last + 1, "the first element", 0, first));
        *line = arena_copy_text(&repl->arena, *line, strlen(before) - strlen(" from"));
    }
    return NULL;
}

struct error *command_inspect(struct repl *repl, const char *line) {
    size_t first = 0;
    struct debugger_variable value;
    struct debugger_variables rows;
    TRY(take_first(repl, &line, &first));
    TRY(evaluate(repl, line, 0, &value));
    struct error *error = debugger_view(repl->debugger, repl->frame, &value, first, true, &repl->arena, &rows);
    repl_follow_frame(repl);
    TRY(error);
    if (!rows.count) {
        repl_show(repl, (struct result){RESULT_VALUE, .text = line, .value = &value});
        return NULL;
    }
    size_t next = first + rows.count - 1;
    const char *more =
        next < rows.total_elements ? arena_printf(&repl->arena, "inspect %s from %zu", line, next) : NULL;
    repl->repeat = more ? memory_copy_string(more) : NULL;
    repl_show(repl, (struct result){RESULT_VARIABLES, .variables = &rows, .first = first,
                                    .total = MAX_OF(rows.total_elements, rows.count), .more = more});
    return NULL;
}

struct error *command_instances(struct repl *repl, const char *line) {
    size_t most = CHILDREN_SHOWN, length = strcspn(line, " ");
    TRY(read_optional_number(line + length + strspn(line + length, " "), "the number of objects", 1, &most));
    const char *name = arena_copy_text(&repl->arena, line, length);
    struct debugger_variables objects;
    TRY(debugger_instances(repl->debugger, repl->frame, name, most, &repl->arena, &objects));
    size_t total = objects.total_elements;
    const char *more = objects.count < total ? arena_printf(&repl->arena, "instances %s %zu", name, total) : NULL;
    repl_say(repl, "%zu object%s of %s can be reached.", total, total == 1 ? "" : "s", name);
    if (objects.count)
        repl_show(repl, (struct result){RESULT_VARIABLES, .variables = &objects, .total = total, .more = more});
    return NULL;
}

struct error *command_dump(struct repl *repl, const char *line) {
    size_t first = 0;
    TRY(take_first(repl, &line, &first));
    struct debugger_variable value;
    TRY(evaluate(repl, line, 0, &value));
    if (!value.has_children) {
        repl_show(repl, (struct result){RESULT_VALUE, .text = line, .value = &value});
        return NULL;
    }
    if (first && !value.element_count)
        return error_new(ERROR_FAILED, "`from` needs a known number of elements; for a long queue, dump its toArray()");
    if (first && first >= value.element_count)
        return error_new(ERROR_NOT_FOUND, "it has %zu elements", value.element_count);
    struct debugger_variables children;
    TRY(debugger_children(repl->debugger, &value, first, value.element_count ? CHILDREN_SHOWN : SIZE_MAX, &repl->arena,
                          &children));
    size_t next = first + children.count;
    const char *more = next < value.element_count ? arena_printf(&repl->arena, "dump %s from %zu", line, next) : NULL;
    repl->repeat = more ? memory_copy_string(more) : NULL;
    repl_show(repl, (struct result){RESULT_VARIABLES, .variables = &children, .first = first,
                                    .total = MAX_OF(value.element_count, children.count), .more = more});
    return NULL;
}

/* Whether it has an operator that stores, which == and its like are not. */
static bool assigns(const char *expression) {
    for (const char *sign = expression; (sign = strchr(sign, '=')); sign += 1 + (sign[1] == '=')) {
        size_t at = sign - expression;
        bool is_shift = at >= 2 && strchr("<>", sign[-1]) && sign[-2] == sign[-1];
        if (at && sign[1] != '=' && (is_shift || !strchr("!<>", sign[-1])))
            return true;
    }
    return strstr(expression, "++") || strstr(expression, "--");
}

struct error *command_set(struct repl *repl, const char *line) {
    const char *rest = line;
    if ((take_keyword(&rest, "var") || take_keyword(&rest, "variable")) && *rest != '=')
        line = rest;
    if (!assigns(line))
        return error_new(ERROR_USAGE, "`set` needs an assignment, as in `set count = 3`");
    return show_value(repl, line, 0);
}

/* It may be out of scope here and in scope later, so this is no failure. */
static void show_display(struct repl *repl, const struct display *display) {
    struct error *error = show_value(repl, display->expression, display->number);
    if (!error)
        return;
    struct debugger_variable missing = {.type = "", .text = error->message, .is_missing = true};
    repl_show(repl, (struct result){RESULT_VALUE, .text = display->expression, .value = &missing,
                                    .display = display->number});
    repl->fault_expression = NULL;
    error_free(error);
}

void repl_show_displays(struct repl *repl) {
    VECTOR_EACH (display, &repl->displays)
        show_display(repl, display);
}

struct error *command_display(struct repl *repl, const char *line) {
    if (*line) {
        TRY(repl_check_syntax(repl, line));
        VECTOR_PUSH(&repl->displays, (struct display){++repl->last_display, memory_copy_string(line)});
        show_display(repl, VECTOR_LAST(&repl->displays));
    } else if (repl->displays.count) {
        repl_show_displays(repl);
    } else {
        repl_say(repl, "Nothing is displayed.");
    }
    return NULL;
}

struct error *command_undisplay(struct repl *repl, const char *line) {
    size_t number = 0, kept = 0, count = repl->displays.count;
    if (!string_equals(line, "all"))
        TRY(read_optional_number(line, "a display's number", 1, &number));
    VECTOR_EACH (display, &repl->displays) {
        if (number && (size_t)display->number != number)
            repl->displays.items[kept++] = *display;
        else
            free(display->expression);
    }
    repl->displays.count = kept;
    if (number && kept == count)
        return error_new(ERROR_NOT_FOUND, "there is no display %zu", number);
    repl_say(repl, "Removed %zu display%s.", count - kept, count - kept == 1 ? "" : "s");
    return NULL;
}
