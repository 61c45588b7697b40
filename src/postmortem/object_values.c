#include "postmortem/object_values.h"

#include "postmortem/expr_view.h"

static const struct expr_limits VALUE_LIMITS = {.depth = 1, .elements = 20, .characters = 100, .length = 400};

const char *const *object_values_read(struct objects *objects, const uint64_t *addresses, size_t count,
                                      struct arena *arena) {
    struct expr_host *view = expr_view_open(objects);
    const char **values = arena_allocate(arena, count, sizeof *values);
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        text.length = 0;
        /* A part that cannot be read says so in its place. */
        expr_print(view, expr_view_value(view, (struct local_value){.type = 'L', .bits = addresses[i]}), VALUE_LIMITS,
                   &text);
        values[i] = arena_copy_text(arena, buffer_string(&text), text.length);
    }
    buffer_free(&text);
    expr_view_close(view);
    return values;
}
