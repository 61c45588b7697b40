#pragma once

#include "base/output.h"
#include "postmortem/expr_view.h"

struct print_result {
    struct vm *vm;
    struct expr_host *view;
    const char *source;
    struct expr_limits limits;
    const struct java_thread *thread; /* NULL if no frame was picked. */
    size_t frame;
    struct expr_value value;
    const char *text;
};

/* Begins the document, and adds all that needs the pause. */
void json_print_result(struct output *output, const struct print_result *result);
