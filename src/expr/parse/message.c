/* Text around expressions: log messages, and the caret under an error. */
#include "base/text.h"
#include "expr/parse/syntax.h"

void expr_add_caret(struct buffer *out, const char *source, size_t column, int indent) {
    const char *fault = source, *end = source + strlen(source);
    for (; column > 1 && fault < end; column--)
        text_next_code_point(&fault, end);
    struct buffer before = {0}, shown = {0};
    buffer_append(&before, source, fault - source);
    text_add_escaped(&shown, buffer_string(&before));
    int width = (int)column_at(buffer_string(&shown), shown.length) - 1;
    text_add_escaped(&shown, fault);
    buffer_printf(out, "%*s%s\n%*s^\n", indent, "", buffer_string(&shown), indent + width, "");
    buffer_free(&before);
    buffer_free(&shown);
}

/* Braces inside quotes do not count. NULL if there is none. */
static const char *closing_brace(const char *open) {
    int depth = 0;
    char quote = 0;
    for (const char *next = open; *next; next++) {
        if (quote && *next == '\\' && next[1])
            next++;
        else if (quote)
            quote = *next == quote ? 0 : quote;
        else if (*next == '"' || *next == '\'')
            quote = *next;
        else if (*next == '{')
            depth++;
        else if (*next == '}' && !--depth)
            return next;
    }
    return NULL;
}

static struct error *take_expression(const char **next, struct arena *arena, const char **out, size_t *column) {
    const char *close = closing_brace(*next);
    *column = 0;
    if (!close)
        return error_new(ERROR_USAGE, "this { is not closed; write \\{ for a plain one");
    *out = arena_copy_text(arena, *next + 1, close - *next - 1);
    struct expr *expr;
    TRY(expr_parse(*out, &expr, column));
    expr_free(expr);
    *next = close + 1;
    return NULL;
}

static const char *take_text(const char **next, struct arena *arena) {
    struct buffer text = {0};
    for (; **next && **next != '{'; ++*next) {
        if (**next == '\\' && ((*next)[1] == '{' || (*next)[1] == '}'))
            ++*next;
        buffer_add_char(&text, **next);
    }
    const char *copy = arena_copy_text(arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}

struct error *expr_split_message(const char *source, struct arena *arena, struct expr_message *out, size_t *column) {
    VECTOR(struct expr_message_part) parts = {0};
    struct error *error = NULL;
    for (const char *next = source; *next && !error;) {
        struct expr_message_part part = {.is_expression = *next == '{'};
        size_t inner_column = 0;
        if (part.is_expression)
            error = take_expression(&next, arena, &part.text, &inner_column);
        else
            part.text = take_text(&next, arena);
        if (error && column)
            *column = column_at(source, next - source) + inner_column;
        VECTOR_PUSH(&parts, part);
    }
    *out = (struct expr_message){arena_copy(arena, parts.items, parts.count * sizeof *parts.items),
                                 error ? 0 : parts.count};
    VECTOR_FREE(&parts);
    return error;
}

void expr_add_message_part(struct expr_host *host, const struct expr *part, struct buffer *out) {
    struct expr_value value;
    struct error *error = expr_evaluate(host, part, &value, NULL);
    if (!error)
        error = expr_add_string(host, value, out);
    if (error)
        buffer_printf(out, "<%s>",
                      error->kind == ERROR_FAILED || expr_is_new_failure(part, error) ? error->message : "?");
    error_free(error);
}
