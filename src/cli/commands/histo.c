#include "cli/command.h"
#include "evidence/heap.h"
#include "render/heap.h"

struct count {
    struct evidence *evidence;
    struct histogram histogram;
};

static bool build(void *histogram, struct heap *heap) {
    histogram_free(histogram);
    return histogram_build(heap, histogram);
}

static struct error *count_objects(struct invocation *invocation, const char *target, struct count *count) {
    TRY(command_open_evidence(invocation, target, &count->evidence));
    return evidence_survey_heap(count->evidence, option_value(invocation, "live"), build, &count->histogram);
}

static void free_count(struct count *count) {
    histogram_free(&count->histogram);
    evidence_close(count->evidence);
}

static struct error *run(struct invocation *invocation) {
    size_t limit = SIZE_MAX;
    TRY(option_number(invocation, "limit", 1, &limit));
    const char *other = option_value(invocation, "diff");
    struct count earlier = {0}, current = {0};
    struct histogram growth = {0};
    struct error *error = other ? count_objects(invocation, other, &earlier) : NULL;
    if (!error)
        error = count_objects(invocation, invocation->operands[0], &current);
    if (!error && other) {
        histogram_subtract(&current.histogram, &earlier.histogram, &growth);
        if (earlier.histogram.coverage != current.histogram.coverage)
            warn_remark(&invocation->warnings,
                        "only one of the two counts includes dead objects; compare them with --live");
    }
    const struct histogram *shown = other ? &growth : &current.histogram;
    if (!error)
        (option_value(invocation, "json") ? histogram_print_json : histogram_print_text)(
            &invocation->output, evidence_jvm(current.evidence), shown, limit, other);
    histogram_free(&growth);
    free_count(&earlier);
    free_count(&current);
    return error;
}

const struct command histo_command = {
    .name = "histo",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = HEAP_TARGETS,
    .summary = "Count objects and bytes by class",
    .examples = "  jloupe histo --live --limit 20 4242\n"
                "  jloupe histo --live --diff monday.core tuesday.core\n",
    .options =
        {
            {"live", NULL, "count only what a full collection would keep, without running one", 0},
            {"diff", "EARLIER", "show what has grown since this earlier capture, core or heap dump", 0},
            {"limit", "N", "list only the N largest classes", 'n'},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
