#include "base/cstring.h"
#include "cli/command.h"
#include "evidence/heap.h"
#include "render/heap.h"

enum {
    DEFAULT_LIMIT = 10,
    DEFAULT_DEPTH = 4,
    DEEPEST = 1000
};

static struct error *show(struct invocation *invocation, struct heap *heap, struct retained_limits limits,
                          struct retained_view view) {
    struct retained retained;
    view.retained = &retained;
    view.roots = heap_roots(heap);
    struct error *error = retained_build(heap, view.roots, limits, &retained);
    error = error_first(heap_conclude(heap), error);
    if (!error && option_value(invocation, "json"))
        retained_print_json(&invocation->output, heap->jvm, &view);
    else if (!error)
        retained_print_text(&invocation->output, &view);
    retained_free(&retained);
    return error;
}

static struct error *run(struct invocation *invocation) {
    struct retained_limits limits = {
        .entries = DEFAULT_LIMIT, .depth = DEFAULT_DEPTH, .follows_largest = !option_value(invocation, "depth")};
    TRY(option_number(invocation, "limit", 1, &limits.entries));
    TRY(option_number(invocation, "depth", 0, &limits.depth));
    limits.depth = MIN_OF(limits.depth, DEEPEST);
    const char *by = option_value(invocation, "by");
    struct retained_view view = {.shows_objects = !by || string_equals(by, "object"),
                                 .shows_classes = !by || string_equals(by, "class"),
                                 .shows_loaders = !by || string_equals(by, "loader")};
    if (!view.shows_objects && !view.shows_classes && !view.shows_loaders)
        return error_new(ERROR_USAGE, "--by takes object, class or loader, not \"%s\"", by);
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct heap *heap;
    struct error *error = evidence_open_heap(evidence, HEAP_OF_LIVE_OBJECTS, &heap);
    if (!error)
        error = show(invocation, heap, limits, view);
    heap_close(heap);
    evidence_close(evidence);
    return error;
}

const struct command retained_command = {
    .name = "retained",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = HEAP_TARGETS,
    .summary = "Show which objects keep the most memory alive",
    .examples = "  jloupe retained 4242\n"
                "  jloupe retained --by class --limit 30 core.4242\n",
    .options =
        {
            {"by", "KIND", "show only one list: 'object', 'class' or 'loader'", 0},
            {"limit", "N", "show N entries in each list; 10 by default", 'n'},
            {"depth", "N", "show N levels under each object; by default 4, or more while one part stands out", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
