/*
 * Evaluating one expression on some evidence, under one pause. The process runs again afterwards, also on failure. The
 * result lives until the evaluator is closed.
 */
#pragma once

#include "evidence/evidence.h"
#include "expr/expr.h"
#include "expr/print/print.h"
#include "model/values.h"

struct evaluation_request {
    const struct expr *expr;
    struct expr_limits limits;
    const char *thread,
        *frame; /* As choose_thread() and choose_frame() take them. Without a thread there is no frame. */
    bool lists_children;
};

/* Zero it first, and close it on failure too. */
struct evaluator {
    struct evaluation evaluation;
    size_t column; /* Of an error in the expression; else 0. */
    struct thread_dump dump;
    struct arena arena;
};

struct error *evaluator_run(struct evaluator *evaluator, struct evidence *evidence, struct evaluation_request request);
void evaluator_close(struct evaluator *evaluator);
