#include "cli/expression_errors.h"

#include "expr/expr.h"

#include <stdio.h>

struct error *expression_point_at(const char *source, size_t column, struct error *error) {
    if (!error)
        return NULL;
    struct buffer lines = {0};
    expr_add_caret(&lines, source, column, 2);
    fputs(buffer_string(&lines), stderr);
    buffer_free(&lines);
    struct error *located = error_new(error->kind, "column %zu: %s", column, error->message);
    error_free(error);
    return located;
}
