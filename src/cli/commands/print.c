#include "render/json/print.h"
#include "base/cstring.h"
#include "cli/command.h"
#include "cli/expression_errors.h"
#include "postmortem/evaluation.h"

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

static struct error *evaluate(struct invocation *invocation, struct evaluation_request request) {
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct evaluator evaluator = {.evaluation.source = invocation->operands[1]};
    struct error *error = evaluator_run(&evaluator, evidence, request);
    if (error && evaluator.column)
        error = expression_point_at(expr_source(request.expr), evaluator.column, error);
    if (!error && option_value(invocation, "json"))
        evaluation_print_json(&invocation->output, evidence_jvm(evidence), &evaluator.evaluation);
    else if (!error)
        buffer_printf(&invocation->output.text, "%s\n", evaluator.evaluation.result.text);
    evaluator_close(&evaluator);
    evidence_close(evidence);
    return error;
}

static struct error *run(struct invocation *invocation) {
    struct evaluation_request request = {.thread = option_value(invocation, "thread"),
                                         .frame = option_value(invocation, "frame"),
                                         .lists_children = option_value(invocation, "json")};
    TRY(read_limits(invocation, &request.limits));
    if (request.frame && !request.thread)
        return error_new(ERROR_USAGE, "--frame needs --thread");
    struct buffer source = {0};
    struct expr *expr = NULL;
    size_t column = 0;
    buffer_printf(&source, "%s%s", starts_with_address(invocation->operands[1]) ? "@" : "", invocation->operands[1]);
    struct error *error = expr_parse(buffer_string(&source), &expr, &column);
    error = expression_point_at(source.data, column, error);
    buffer_free(&source);
    request.expr = expr;
    if (!error)
        error = evaluate(invocation, request);
    expr_free(expr);
    return error;
}

const struct command print_command = {
    .name = "print",
    .operands = "TARGET EXPRESSION",
    .fewest_operands = 2,
    .most_operands = 2,
    .targets = HEAP_TARGETS,
    .summary = "Show the value of a Java expression, without running code in the JVM",
    .examples = "  jloupe print 4242 'com.example.Cache.INSTANCE.entries.size()'\n"
                "  jloupe print core.4242 '@0x7ff00010.owner.name'\n"
                "  jloupe print core.4242 --thread worker-3 --frame Handler.serve 'request.headers.get(\"Host\")'\n",
    .options =
        {
            {"thread", "NAME", "evaluate in a frame of this thread: its name, a part of it, or '#ID'", 0},
            {"frame", "FRAME", "choose the frame by its method or number; by default the top one outside the JDK", 0},
            {"depth", "N", "show N levels of objects; 3 by default", 'd'},
            {"limit", "N", "show N elements of each array or collection; 100 by default", 'n'},
            {"characters", "N", "show N characters of each string; 4096 by default", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
