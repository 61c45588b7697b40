/*
 * Takes each line of the input as an expression in the mock host, a log message and text to complete, and prints its
 * value. Assignments can reach the fields of collections, so the printer meets damaged ones too.
 */
#include "mock/mock.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MOST_LINES = 8,
    LARGEST_SIZE = 100000,
};

/* A chain that loops is followed for as long as its size says, which the fuzzer would take for a hang. */
static struct error *write_modestly(struct expr_host *host, uint64_t object, const struct expr_member *field,
                                    struct expr_value value) {
    if (strcmp(field->name, "size") == 0 || strcmp(field->name, "baseCount") == 0)
        value.integer %= LARGEST_SIZE;
    return mock_ops.write_field(host, object, field, value);
}

static void print_every_way(struct expr_host *host, struct expr_value value, struct buffer *text) {
    struct expr_limits limits = EXPR_IN_FULL;
    struct expr_summary summary;
    struct expr_children children;
    limits.width = 40;
    expr_print(host, value, limits, text);
    for (size_t i = 0; i < text->length; i++)
        if ((uint8_t)text->data[i] < ' ' && text->data[i] != '\n')
            abort();
    expr_summarize(host, &value, 1, EXPR_IN_BRIEF, &summary);
    error_free(expr_named_children(host, value, &children));
    error_free(expr_indexed_children(host, value, 1, 5, &children));
}

static void try_line(struct mock *mock, const char *line) {
    struct buffer text = {0};
    struct expr_value value;
    struct expr_message message;
    size_t column = 0;
    struct error *error = expr_run(&mock->host, line, &value, &column);
    if (error && (!column || column > strlen(line) + 1))
        abort();
    /* The evaluator must never ask for anything ill-typed. The printer can, where a node's field has been set so. */
    mock->is_damaged = true;
    if (error)
        expr_add_caret(&text, line, column, 0);
    else
        print_every_way(&mock->host, value, &text);
    expr_complete(&mock->host, line);
    mock->is_damaged = false;
    error_free(error);
    error_free(expr_split_message(line, &mock->host.arena, &message, &column));
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct mock mock;
    mock_open(&mock);
    mock_declare_samples(&mock);
    struct expr_host_ops ops = mock_ops;
    ops.write_field = write_modestly;
    ops.await_deferred = size % 2 ? mock_await_deferred : NULL;
    mock.host.ops = &ops;
    char *rest = arena_copy_text(&mock.arena, (const char *)data, size);
    for (int i = 0; i < MOST_LINES && rest; i++)
        try_line(&mock, strsep(&rest, "\n"));
    mock_close(&mock);
    return 0;
}
