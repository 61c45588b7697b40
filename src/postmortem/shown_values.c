#include "expr/types/conversions.h"
#include "expr/types/value_text.h"
#include "postmortem/expr_view.h"

/* A primitive, a box or a whole string, as Java would turn it into text. */
static const char *plain_text(struct arena *arena, struct expr_host *view, struct expr_value value, int characters) {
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
    const char *plain = is_known ? arena_copy_string(arena, text.data) : NULL;
    error_free(error); /* The text of the value gives the reason. */
    VECTOR_FREE(&units);
    buffer_free(&text);
    return plain;
}

bool expr_view_show(struct expr_host *view, struct expr_value value, int characters, struct arena *arena,
                    struct shown_value *out) {
    struct expr_summary summary;
    expr_summarize(view, &value, 1, EXPR_IN_BRIEF, &summary);
    out->text = out->text ? out->text : arena_copy_string(arena, summary.text);
    out->type = *summary.type ? arena_copy_string(arena, summary.type) : NULL;
    out->plain = plain_text(arena, view, value, characters);
    out->address = expr_view_address(value);
    out->size = summary.indexed;
    return summary.has_named;
}
