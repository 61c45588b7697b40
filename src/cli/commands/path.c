#include "analysis/heap/class_paths.h"
#include "cli/command.h"
#include "evidence/heap.h"
#include "model/class_names.h"
#include "render/heap.h"

#include <strings.h>

enum {
    DEFAULT_LIMIT = 5
};

static struct error *parse_goal(const char *given, struct path_goal *goal) {
    if (given[0] < '0' || given[0] > '9') {
        goal->class_name = class_name_from_source(given);
        return NULL;
    }
    char *end;
    goal->address = strtoull(given, &end, 16);
    if (strncasecmp(given, "0x", 2) != 0 || *end || !goal->address)
        return error_new(ERROR_USAGE, "\"%s\" is neither an address such as 0x7ff00010 nor the name of a class", given);
    return NULL;
}

static struct error *show(struct invocation *invocation, struct heap *heap, struct path_goal goal, size_t limit) {
    struct root_paths paths;
    const struct roots *roots = heap_roots(heap);
    struct error *error =
        goal.address ? root_paths_find(heap, roots, goal, limit, &paths) : class_paths_find(heap, goal, limit, &paths);
    error = error_first(heap_conclude(heap), error);
    if (!error && option_value(invocation, "json"))
        paths_print_json(&invocation->output, heap->jvm, roots, &paths, goal);
    else if (!error)
        paths_print_text(&invocation->output, roots, &paths, goal, invocation->warnings.is_partial);
    root_paths_free(&paths);
    return error;
}

static struct error *find_and_print(struct invocation *invocation, struct path_goal goal, size_t limit) {
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct heap *heap;
    struct error *error =
        evidence_open_heap(evidence, (struct heap_options){.only_live = goal.address, .skip_untracked = true}, &heap);
    if (!error)
        error = show(invocation, heap, goal, limit);
    heap_close(heap);
    evidence_close(evidence);
    return error;
}

static struct error *run(struct invocation *invocation) {
    size_t limit = DEFAULT_LIMIT;
    struct path_goal goal = {.reach = option_value(invocation, "weak") ? REACH_WEAK : REACH_STRONG};
    TRY(option_number(invocation, "limit", 1, &limit));
    TRY(parse_goal(invocation->operands[1], &goal));
    struct error *error = find_and_print(invocation, goal, limit);
    free((char *)goal.class_name);
    return error;
}

const struct command path_command = {
    .name = "path",
    .operands = "TARGET ADDRESS|CLASS",
    .fewest_operands = 2,
    .most_operands = 2,
    .targets = HEAP_TARGETS,
    .summary = "Show the references that keep an object, or a class's instances, alive",
    .examples = "  jloupe path 4242 'com.example.Session'\n"
                "  jloupe path core.4242 0x7ff00010\n",
    .options =
        {
            {"limit", "N", "show N paths; 5 by default", 'n'},
            {"weak", NULL, "follow soft, weak and phantom references too", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
