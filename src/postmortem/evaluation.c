#include "postmortem/evaluation.h"

#include "evidence/threads.h"
#include "evidence/values.h"
#include "expr/types/arithmetic.h"
#include "postmortem/expr_frames.h"
#include "postmortem/expr_view.h"

struct run {
    struct evaluator *evaluator;
    struct evaluation_request request;
    struct evidence *evidence;
    struct value_reader *reader;
    struct expr_host *view;
};

static bool describe(struct run *run, struct expr_value value, struct shown_value *out) {
    return expr_view_show(run->view, value, run->request.limits.characters, &run->evaluator->arena, out);
}

static void add_children(struct run *run, const char *noun, struct expr_children children, struct error *error,
                         shown_value_list *out) {
    if (error)
        warn_partial(evidence_jvm(run->evidence)->warnings, "the value's %s cannot be listed: %s", noun,
                     error->message);
    error_free(error);
    for (size_t i = 0; i < children.count; i++) {
        VECTOR_PUSH(out, {.name = arena_copy_string(&run->evaluator->arena, children.items[i].name)});
        describe(run, children.items[i].value, VECTOR_LAST(out));
    }
}

static void list_children(struct run *run, struct expr_value value) {
    struct evaluation *evaluation = &run->evaluator->evaluation;
    bool has_fields = describe(run, value, &evaluation->result);
    struct expr_children children;
    struct error *error = expr_named_children(run->view, has_fields ? value : object_value(0), &children);
    add_children(run, "fields", children, error, &evaluation->fields);
    error = expr_indexed_children(run->view, value, 0, run->request.limits.elements, &children);
    add_children(run, "elements", children, error, &evaluation->elements);
}

static struct error *evaluate(struct run *run) {
    struct warnings *warnings = evidence_jvm(run->evidence)->warnings;
    struct expr_value value;
    TRY(expr_evaluate(run->view, run->request.expr, &value, &run->evaluator->column));
    if (run->view->remark)
        warn_remark(warnings, "%s", run->view->remark);
    struct buffer text = {0};
    if (!expr_print(run->view, value, run->request.limits, &text))
        warn_partial(warnings, "a part of the value cannot be read; the reason stands in its place");
    if (run->reader->is_collecting)
        warn_partial(warnings, "the JVM is in the middle of a collection, so references may lead to wrong objects");
    run->evaluator->evaluation.result.text = arena_copy_string(&run->evaluator->arena, buffer_string(&text));
    buffer_free(&text);
    if (run->request.lists_children)
        list_children(run, value);
    return NULL;
}

static void start_over(struct run *run) {
    struct evaluation *evaluation = &run->evaluator->evaluation;
    evaluation->result = (struct shown_value){0};
    evaluation->fields.count = evaluation->elements.count = 0;
    run->evaluator->column = 0;
}

static struct error *evaluate_anew(void *context) {
    start_over(context);
    return evaluate(context);
}

static void open_view(struct run *run) {
    run->reader = evidence_open_values(run->evidence);
    run->view = expr_view_open(run->reader->objects);
}

static void close_view(struct run *run) {
    expr_view_close(run->view);
    run->reader->close(run->reader);
}

static struct error *evaluate_alone(void *context) {
    struct run *run = context;
    open_view(run);
    struct error *error = run->reader->read_steadily(run->reader, evaluate_anew, run);
    close_view(run);
    return error;
}

static struct error *enter_frame(struct run *run, const struct thread_dump *dump) {
    struct evaluation *result = &run->evaluator->evaluation;
    TRY(choose_thread(dump, run->request.thread, &result->thread));
    TRY(choose_frame(result->thread, run->request.frame, &result->frame));
    const struct method *method = result->thread->stack->frames[result->frame].location->method;
    struct frame_locals locals = run->reader->read_locals(run->reader, result->thread, result->frame);
    /* Without its locals, a name could be taken for a field that one of them hides. */
    if (locals.problem || !method)
        return error_new(ERROR_FAILED, "the locals of frame %zu are not known: %s; pick another with --frame",
                         result->frame, locals.problem ? locals.problem : "it is not Java's");
    expr_view_enter_frame(run->view, method->holder, locals);
    /* A nameless local that is dead by now is not among those. */
    run->view->frame.has_nameless_locals |=
        run->reader->has_nameless_locals(run->reader, method, run->view->frame.has_this);
    return NULL;
}

static struct error *name_frame(const struct evaluation *result, struct error *error) {
    const struct method *method = result->thread->stack->frames[result->frame].location->method;
    struct error *named = error_new(error->kind, "%s (in frame %zu, %s(); --frame picks another)", error->message,
                                    result->frame, method->name);
    error_free(error);
    return named;
}

static struct error *evaluate_in_frame(void *context, const struct thread_dump *dump) {
    struct run *run = context;
    start_over(run);
    open_view(run);
    struct error *error = enter_frame(run, dump);
    if (!error)
        error = evaluate(run);
    if (error && run->evaluator->column && error->kind == ERROR_NOT_FOUND)
        error = name_frame(&run->evaluator->evaluation, error);
    close_view(run);
    return error;
}

struct error *evaluator_run(struct evaluator *evaluator, struct evidence *evidence, struct evaluation_request request) {
    struct run run = {evaluator, request, evidence, NULL, NULL};
    struct thread_request in_frame = {.while_paused = evaluate_in_frame, .context = &run};
    struct error *error = request.thread ? evidence_read_threads(evidence, in_frame, &evaluator->dump)
                                         : evidence_read_values(evidence, evaluate_alone, &run);
    struct error *gap = error ? evidence_check(evidence) : NULL;
    /* Then the pause has failed or the JVM lacks something, and the expression is not at fault. */
    if (error && (error->kind == ERROR_INTERRUPTED || error->kind == ERROR_TIMED_OUT || gap))
        evaluator->column = 0;
    return error_first(error, gap);
}

void evaluator_close(struct evaluator *evaluator) {
    VECTOR_FREE(&evaluator->evaluation.fields);
    VECTOR_FREE(&evaluator->evaluation.elements);
    thread_dump_free(&evaluator->dump);
    arena_free(&evaluator->arena);
}
