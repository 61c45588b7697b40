#include "render/memory.h"
#include "cli/command.h"
#include "cli/overview.h"
#include "evidence/heap.h"

enum {
    DEFAULT_LIMIT = 5
};

/* Free `out` on failure too. */
static struct error *read_overview(struct evidence *evidence, struct overview_request request,
                                   struct memory_overview *out) {
    struct heap *heap;
    struct ownership *ownership;
    TRY(evidence_open_heap(evidence, HEAP_OF_LIVE_OBJECTS, &heap));
    struct error *error = ownership_find(heap, REACH_STRONG, &ownership);
    if (!error)
        overview_read(evidence, heap, ownership, request, out);
    error = error_first(heap_conclude(heap), error);
    ownership_free(ownership);
    heap_close(heap);
    return error;
}

static struct error *read_earlier(struct invocation *invocation, const char *target, struct memory_overview *out) {
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, target, &evidence));
    struct error *error = read_overview(evidence, (struct overview_request){0}, out);
    evidence_close(evidence);
    return error;
}

static void show(struct invocation *invocation, const struct jvm_facts *jvm, struct memory_view view,
                 const struct memory_overview *earlier) {
    struct memory_growth growth = {0};
    if (earlier) {
        if (earlier->time > view.overview->time)
            warn_remark(&invocation->warnings, "%s is the later of the two, so growth is shown as shrinking",
                        option_value(invocation, "diff"));
        if (earlier->process_id != view.overview->process_id)
            warn_remark(&invocation->warnings, "the two are of different processes");
        memory_growth_find(view.overview, earlier, &growth);
        view.growth = &growth;
    }
    if (option_value(invocation, "json"))
        memory_print_json(&invocation->output, jvm, &view);
    else
        memory_print_text(&invocation->output, &view);
    memory_growth_free(&growth);
}

static struct error *run(struct invocation *invocation) {
    struct memory_overview overview = {0}, earlier = {0};
    struct memory_view view = {.overview = &overview, .limit = DEFAULT_LIMIT};
    TRY(option_number(invocation, "limit", 1, &view.limit));
    const char *diff = option_value(invocation, "diff");
    struct overview_request request = {.finds_waste = !diff, .shows_values = option_value(invocation, "values")};
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    /* The earlier one first, so that a mistake in its name costs the process no pause. */
    struct error *error = diff ? read_earlier(invocation, diff, &earlier) : NULL;
    if (!error)
        error = read_overview(evidence, request, &overview);
    if (!error)
        show(invocation, evidence_jvm(evidence), view, diff ? &earlier : NULL);
    memory_overview_free(&overview);
    memory_overview_free(&earlier);
    evidence_close(evidence);
    return error;
}

const struct command memory_command = {
    .name = "memory",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = HEAP_TARGETS,
    .summary = "Show where the process's memory went, and who holds it",
    .examples = "  jloupe memory 4242\n"
                "  jloupe memory --diff morning.core 4242\n",
    .options =
        {
            {"diff", "EARLIER", "show what has grown since this earlier capture, core or heap dump", 0},
            {"values", NULL, "show the text of duplicate strings, which can contain secrets", 0},
            {"limit", "N", "show N entries in each list of holders, loaders and files; 5 by default", 'n'},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
