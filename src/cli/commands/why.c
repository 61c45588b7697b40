#include "render/why.h"
#include "cli/watch.h"

enum {
    DEFAULT_LIMIT = 5,
    RETAINERS = 5,
    RETAINER_DEPTH = 3
};

static struct error *run(struct invocation *invocation) {
    struct why_view view = {.limit = DEFAULT_LIMIT, .shows_all_frames = option_value(invocation, "full")};
    TRY(option_number(invocation, "limit", 1, &view.limit));
    struct heap_request request = {.retained = {.entries = RETAINERS, .depth = RETAINER_DEPTH}};
    if (option_value(invocation, "watch"))
        return watch_for_stall(invocation, view, request);
    if (option_value(invocation, "capture"))
        return error_new(ERROR_USAGE, "--capture needs --watch; `jloupe capture` takes a core at once");
    struct diagnosed diagnosed;
    struct error *error = diagnosed_open(invocation, &diagnosed);
    if (!error)
        diagnosed_read_heap(invocation, &diagnosed, request);
    if (!error)
        (option_value(invocation, "json") ? why_print_json : why_print_text)(&invocation->output, diagnosed.diagnosis,
                                                                             view);
    diagnosed_close(&diagnosed);
    return error;
}

const struct command why_command = {
    .name = "why",
    .operands = "TARGET...",
    .fewest_operands = 1,
    .most_operands = MOST_TARGETS,
    .targets = THREAD_TARGETS,
    .summary = "Say why a JVM hangs or has crashed, and what to look at next",
    .examples = "  jloupe why 4242\n"
                "  jloupe why --full core.4242\n"
                "  jloupe why jstack-1.txt jstack-2.txt jstack-3.txt\n"
                "  jloupe why --watch --capture /var/tmp/stalls 4242\n"
                "  jloupe why --json 4242 | jq -r '.findings[].title'\n",
    .options =
        {
            {"full", NULL, "show whole stacks", 0},
            {"limit", "N", "show the N most serious findings; 5 by default", 'n'},
            {"watch", NULL, "wait until a stall begins, then explain it and end", 0},
            {"capture", "DIR", "with --watch, save a core and the explanation in DIR", 0},
            WAIT_OPTION,
            {"no-heap", NULL, "do not read the heap, even if it seems full", 0},
            DUMP_OPTION,
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
