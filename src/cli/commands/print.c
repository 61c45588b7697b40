#include "render/json/print.h"
#include "base/cstring.h"
#include "base/json.h"
#include "evidence/evidence.h"
#include "hotspot/threads/virtual_threads.h"
#include "postmortem/expr_frames.h"

#include <stdio.h>

enum {
    LINE_WIDTH = 100,
    DEEPEST = 20,
    MOST_ELEMENTS = 10000000,
    LONGEST_TEXT = 1 << 28,
    SHORTEST_ADDRESS = 7,
};

static struct error *read_limits(const struct invocation *invocation, struct expr_limits *out) {
    *out = EXPR_IN_FULL;
    size_t depth = out->depth, elements = out->elements, characters = out->characters;
    TRY(option_number(invocation, "depth", 0, &depth));
    TRY(option_number(invocation, "limit", 1, &elements));
    TRY(option_number(invocation, "characters", 1, &characters));
    if (depth > DEEPEST || elements > MOST_ELEMENTS)
        return error_new(ERROR_USAGE, "--depth goes up to %d, and --limit up to %d", DEEPEST, MOST_ELEMENTS);
    bool is_default = !option_value(invocation, "depth") && !option_value(invocation, "limit") &&
                      !option_value(invocation, "characters");
    *out = (struct expr_limits){.depth = (int)depth,
                                .elements = (int)elements,
                                .characters = (int)characters,
                                .length = is_default ? out->length : LONGEST_TEXT,
                                .width = option_value(invocation, "json") ? 0 : LINE_WIDTH};
    return NULL;
}

/* Other commands print addresses without the @, and as a number one would be of no use here. */
static bool starts_with_address(const char *source) {
    size_t digits = string_starts_with(source, "0x") ? strspn(source + 2, "0123456789abcdefABCDEF") : 0;
    return digits >= SHORTEST_ADDRESS && strchr(".[", source[2 + digits]);
}

static struct error *point_at(const char *source, size_t column, struct error *error) {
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

static struct error *enter_frame(const struct invocation *invocation, const struct thread_dump *dump,
                                 struct locals_reader *reader, struct print_result *result) {
    TRY(choose_thread(dump, option_value(invocation, "thread"), &result->thread));
    TRY(choose_frame(result->thread, option_value(invocation, "frame"), &result->frame));
    const struct method *method = result->thread->stack->frames[result->frame].location->method;
    struct frame_locals locals = locals_read(reader, result->thread, result->frame);
    /* Without its locals, a name could be taken for a field that one of them hides. */
    if (locals.problem || !method)
        return error_new(ERROR_FAILED, "the locals of frame %zu are not known: %s; pick another with --frame",
                         result->frame, locals.problem ? locals.problem : "it is not Java's");
    expr_view_enter_frame(result->view, method, locals);
    return NULL;
}

/* The output is only gathered here, so a slow reader does not hold up the JVM. */
static struct error *evaluate_and_print(struct invocation *invocation, const struct expr *expr,
                                        struct print_result *result, size_t *column) {
    struct vm *vm = result->vm;
    TRY(expr_evaluate(result->view, expr, &result->value, column));
    if (result->view->remark)
        warn_remark(vm->warnings, "%s", result->view->remark);
    struct buffer text = {0};
    if (!expr_print(result->view, result->value, result->limits, &text))
        warn_partial(vm->warnings, "a part of the value cannot be read; the reason stands in its place");
    if (vm->is_collecting)
        warn_partial(vm->warnings, "the JVM is in the middle of a collection, so references may lead to wrong objects");
    result->text = buffer_string(&text);
    if (option_value(invocation, "json"))
        json_print_result(&invocation->output, result);
    else
        buffer_printf(&invocation->output.text, "%s\n", result->text);
    buffer_free(&text);
    return NULL;
}

static struct error *name_frame(const struct print_result *result, struct error *error) {
    const struct method *method = result->thread->stack->frames[result->frame].location->method;
    struct error *named = error_new(error->kind, "%s (in frame %zu, %s(); --frame picks another)", error->message,
                                    result->frame, method->name);
    error_free(error);
    return named;
}

static struct error *inspect(struct invocation *invocation, const struct expr *expr, struct print_result *result) {
    struct vm *vm = result->vm;
    bool has_frame = option_value(invocation, "thread");
    if (has_frame)
        virtual_threads_prepare(vm);
    TRY(vm_pause(vm));
    struct thread_dump dump = {0};
    struct locals_reader *reader = NULL;
    struct error *error = NULL;
    size_t column = 0;
    result->view = expr_view_open(vm);
    if (has_frame) {
        thread_dump_read(vm, (struct thread_dump_options){0}, &dump);
        reader = locals_reader_open(vm);
        error = enter_frame(invocation, &dump, reader, result);
    }
    if (!error)
        error = evaluate_and_print(invocation, expr, result, &column);
    if (error && column && has_frame && error->kind == ERROR_NOT_FOUND)
        error = name_frame(result, error);
    struct error *lapse = vm_resume(vm);
    if (lapse) {
        invocation->output.text.length = 0;
        invocation->output.json_needs_comma = false;
        column = 0;
    }
    error = error_first(lapse, error);
    if (!error && option_value(invocation, "json")) {
        json_target(&invocation->output, vm);
        json_end_document(&invocation->output, vm->warnings);
    }
    expr_view_close(result->view);
    if (reader)
        locals_reader_close(reader);
    thread_dump_free(&dump);
    return column ? point_at(expr_source(expr), column, error) : error;
}

static struct error *run(struct invocation *invocation) {
    struct print_result result = {.source = invocation->operands[1]};
    TRY(read_limits(invocation, &result.limits));
    if (option_value(invocation, "frame") && !option_value(invocation, "thread"))
        return error_new(ERROR_USAGE, "--frame needs --thread");
    struct buffer source = {0};
    struct expr *expr = NULL;
    size_t column = 0;
    buffer_printf(&source, "%s%s", starts_with_address(result.source) ? "@" : "", result.source);
    struct error *error = expr_parse(buffer_string(&source), &expr, &column);
    error = point_at(source.data, column, error);
    buffer_free(&source);
    if (!error)
        error = open_vm(invocation, invocation->operands[0], &result.vm);
    if (!error)
        error = inspect(invocation, expr, &result);
    close_vm(result.vm);
    expr_free(expr);
    return error;
}

const struct command print_command = {
    .name = "print",
    .operands = "TARGET EXPRESSION",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "Show the value of a Java expression over statics, an object's address or a frame",
    .examples = "  jloupe print 4242 'com.example.Cache.INSTANCE.entries.size()'\n"
                "  jloupe print core.4242 '@0x7ff00010.owner.name'\n"
                "  jloupe print core.4242 --thread worker-3 --frame Handler.serve 'request.headers.get(\"Host\")'\n",
    .options =
        {
            {"thread", "NAME", "evaluate in a frame of this thread: its name, a part of it, or '#ID'", 0},
            {"frame", "FRAME", "a method, or a number from 0 at the top; by default the first outside the JDK", 0},
            {"depth", "N", "how many levels of objects to show; 3 by default", 'd'},
            {"limit", "N", "how many elements of each array or collection; 100 by default", 'n'},
            {"characters", "N", "how much of each string; 4096 by default", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
