#include "render/why.h"
#include "base/json.h"

enum {
    DEFAULT_LIMIT = 5,
    RETAINERS = 5,
    RETAINER_DEPTH = 3
};

static void print(struct invocation *invocation, struct diagnosed *diagnosed, struct why_view view) {
    struct output *output = &invocation->output;
    if (!option_value(invocation, "json")) {
        why_print_text(output, &diagnosed->diagnosis, view);
        return;
    }
    json_begin_document(output, "jloupe.why");
    json_target(output, diagnosed->vm);
    why_print_json(output, &diagnosed->diagnosis, view);
    json_end_document(output, &invocation->warnings);
}

static struct error *run(struct invocation *invocation) {
    struct why_view view = {.limit = DEFAULT_LIMIT, .shows_all_frames = option_value(invocation, "full")};
    TRY(option_number(invocation, "limit", 1, &view.limit));
    struct diagnosed diagnosed;
    struct error *error = diagnosed_open(invocation, &diagnosed);
    if (!error && diagnosed.diagnosis.needs_heap)
        diagnosed_read_heap(invocation, &diagnosed,
                            (struct retained_limits){.entries = RETAINERS, .depth = RETAINER_DEPTH});
    if (!error)
        print(invocation, &diagnosed, view);
    error = error ? error : check_printed(invocation, diagnosed.vm);
    diagnosed_close(&diagnosed);
    return error;
}

const struct command why_command = {
    .name = "why",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Say why a JVM hangs or has crashed, and what to look at next",
    .examples = "  jloupe why 4242\n"
                "  jloupe why --full core.4242\n"
                "  jloupe why --json 4242 | jq -r '.findings[].title'\n",
    .options =
        {
            {"full", NULL, "show whole stacks", 0},
            {"limit", "N", "show the N gravest findings; 5 by default", 'n'},
            WAIT_OPTION,
            {"no-heap", NULL, "do not read the heap, even if it seems full", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
