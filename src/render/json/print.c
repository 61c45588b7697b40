#include "render/json/print.h"

#include "base/json.h"
#include "expr/types/conversions.h"
#include "expr/types/value_text.h"

/* A primitive, a box or a whole string, as Java would turn it into text. */
static void json_plain_value(struct output *output, struct expr_host *view, struct expr_value value, int characters) {
    struct buffer text = {0};
    struct expr_class *class = NULL;
    struct error *error = value.kind == EXPR_OBJECT ? value_class(view, value, &class) : NULL;
    bool is_string = class && strcmp(class->signature, STRING_SIGNATURE) == 0;
    if (!error)
        error = is_string ? ASK(view, read_string, value.object, (size_t)characters + 1, &text)
                          : expr_add_string(view, value, &text);
    utf16_list units = {0};
    utf16_add_text(&units, buffer_string(&text));
    bool is_known = !error && !value_is_null(value) && (!is_string || units.count <= (size_t)characters);
    json_string(output, "value", is_known ? text.data : NULL);
    error_free(error);
    VECTOR_FREE(&units);
    buffer_free(&text);
}

/* Returns whether it has fields to show. */
static bool json_value(struct output *output, const struct print_result *result, struct expr_value value,
                       const char *text) {
    struct expr_summary summary;
    expr_summarize(result->view, &value, 1, EXPR_IN_BRIEF, &summary);
    json_string(output, "text", text ? text : summary.text);
    json_string(output, "type", *summary.type ? summary.type : NULL);
    json_plain_value(output, result->view, value, result->limits.characters);
    json_address(output, "address", expr_view_address(value));
    json_integer(output, "size", summary.indexed);
    return summary.has_named;
}

static void json_children(struct output *output, const struct print_result *result, const char *key,
                          struct expr_children children, struct error *error) {
    if (error)
        warn_partial(result->vm->warnings, "the value's %s cannot be listed: %s", key, error->message);
    error_free(error);
    json_begin_array(output, key);
    for (const struct expr_child *child = children.items; child < children.items + children.count; child++) {
        json_begin_object(output, NULL);
        json_string(output, "name", child->name);
        json_value(output, result, child->value, NULL);
        json_end_object(output);
    }
    json_end_array(output);
}

static void json_frame(struct output *output, const struct print_result *result) {
    if (!result->thread) {
        json_raw(output, "frame", "null");
        return;
    }
    const struct location *location = result->thread->stack->frames[result->frame].location;
    json_begin_object(output, "frame");
    json_integer(output, "thread_id", result->thread->id);
    json_string(output, "thread_name", result->thread->name);
    json_unsigned(output, "index", result->frame);
    json_string(output, "class", location->method->holder->name);
    json_string(output, "method", location->method->name);
    json_optional_integer(output, "line", location->line, location->line >= 0);
    json_end_object(output);
}

void json_print_result(struct output *output, const struct print_result *result) {
    json_begin_document(output, "jloupe.print");
    json_string(output, "expression", result->source);
    json_frame(output, result);
    json_begin_object(output, "result");
    bool has_fields = json_value(output, result, result->value, result->text);
    json_end_object(output);
    struct expr_children children;
    struct error *error = expr_named_children(result->view, has_fields ? result->value : object_value(0), &children);
    json_children(output, result, "fields", children, error);
    error = expr_indexed_children(result->view, result->value, 0, result->limits.elements, &children);
    json_children(output, result, "elements", children, error);
}
