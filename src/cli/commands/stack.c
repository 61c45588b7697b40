#include "render/stack.h"
#include "analysis/waits/thread_filter.h"
#include "cli/command.h"
#include "evidence/copy.h"
#include "evidence/thread_dumps.h"
#include "evidence/threads.h"
#include "postmortem/stack_locals.h"

struct listing {
    struct invocation *invocation;
    struct evidence *evidence;
    struct thread_filter filter;
    struct thread_dump dump;
    struct stack_report report;
    bool needs_copy; /* Reading the locals would keep a process paused for too long. */
};

static struct error *read_locals(void *context, const struct thread_dump *dump) {
    struct listing *listing = context;
    struct stack_report *report = &listing->report;
    stack_locals_close(report->locals);
    report->locals = stack_locals_open(listing->evidence);
    report->threads.count = 0;
    thread_filter_select(&listing->filter, dump, &report->threads);
    listing->needs_copy = !stack_locals_keep(report->locals, &report->threads);
    return NULL;
}

static struct error *read_threads(struct listing *listing) {
    const struct invocation *invocation = listing->invocation;
    struct thread_request request = {.native_frames = option_value(invocation, "mixed"),
                                     .skip_unmounted = option_value(invocation, "no-unmounted"),
                                     .may_skip_unmounted = true,
                                     .while_paused = option_value(invocation, "locals") ? read_locals : NULL,
                                     .context = listing};
    struct warnings_mark mark = warnings_mark(&invocation->warnings);
    TRY(evidence_read_threads(listing->evidence, request, &listing->dump));
    if (!request.while_paused)
        thread_filter_select(&listing->filter, &listing->dump, &listing->report.threads);
    if (!listing->needs_copy)
        return NULL;
    warnings_go_back(&listing->invocation->warnings, mark); /* They are about a dump that is not shown. */
    stack_locals_close(listing->report.locals);
    listing->report.locals = NULL;
    thread_dump_free(&listing->dump);
    TRY(evidence_use_copy(listing->evidence));
    return evidence_read_threads(listing->evidence, request, &listing->dump);
}

/* What the text has beyond the dump, as jstack's does. */
static void complete_listing(struct listing *listing) {
    thread_list own = {0};
    if (!option_value(listing->invocation, "mixed"))
        evidence_list_own_threads(listing->evidence, &listing->dump, &own);
    thread_filter_add_own(&listing->filter, &own, &listing->report.threads);
    evidence_account_threads(listing->evidence, &listing->report.threads, &listing->report.accounting);
    VECTOR_FREE(&own);
}

static struct error *show(struct listing *listing) {
    struct invocation *invocation = listing->invocation;
    struct stack_report *report = &listing->report;
    bool is_collapsed = option_value(invocation, "collapsed"), is_json = option_value(invocation, "json");
    TRY(thread_filter_open(&listing->filter, option_value(invocation, "state"), option_value(invocation, "thread")));
    TRY(command_open_series(invocation, &listing->evidence));
    const struct dump_series *series = evidence_series(listing->evidence);
    if (series && series->dumps.count > 1 && !option_value(invocation, "dump"))
        warn_remark(&invocation->warnings, "this is the last of %zu dumps; --dump N shows another",
                    series->dumps.count);
    TRY(read_threads(listing));
    report->jvm = evidence_jvm(listing->evidence);
    report->is_grouped = is_collapsed || option_value(invocation, "group");
    report->grouping = is_collapsed ? GROUP_BY_METHODS : GROUP_BY_PLACE;
    if (!report->is_grouped && !is_json)
        complete_listing(listing);
    TRY(evidence_check(listing->evidence));
    stack_report_complete(report, &listing->dump);
    (is_collapsed ? stack_print_collapsed : is_json ? stack_print_json : stack_print_text)(report, &invocation->output);
    struct error *error = evidence_check(listing->evidence); /* The locals of a file are read as they are printed. */
    if (error)
        invocation->output.text.length = 0;
    return error;
}

static struct error *run(struct invocation *invocation) {
    if (option_value(invocation, "collapsed") && option_value(invocation, "json"))
        return error_new(ERROR_USAGE, "--collapsed and --json are two formats; choose one");
    if (option_value(invocation, "locals") &&
        (option_value(invocation, "collapsed") || option_value(invocation, "group")))
        return error_new(ERROR_USAGE, "locals belong to one thread, and --group and --collapsed fold many; to see "
                                      "fewer threads use --thread or --state");
    struct listing listing = {.invocation = invocation};
    struct error *error = show(&listing);
    stack_locals_close(listing.report.locals);
    stack_report_free(&listing.report);
    thread_dump_free(&listing.dump);
    evidence_close(listing.evidence);
    thread_filter_close(&listing.filter);
    return error;
}

const struct command stack_command = {
    .name = "stack",
    .operands = "TARGET...",
    .fewest_operands = 1,
    .most_operands = MOST_TARGETS,
    .targets = THREAD_TARGETS,
    .summary = "Show what every thread is doing, virtual ones too, and find deadlocks",
    .examples = "  jloupe stack 4242\n"
                "  jloupe stack --group --state BLOCKED core.4242\n"
                "  jloupe stack --locals --thread worker-3 core.4242\n"
                "  jloupe stack --collapsed 4242 | flamegraph.pl > threads.svg\n",
    .options =
        {
            {"group", NULL, "print threads with the same stack once, blocked ones first", 0},
            {"thread", "PATTERN", "show only threads whose name matches this regular expression, or the thread '#ID'",
             0},
            {"state", "STATES", "show only threads in these states, such as BLOCKED,RUNNABLE", 0},
            {"locals", NULL, "show the arguments and local variables of each frame", 0},
            {"mixed", NULL, "also show native frames, and the threads that run no Java code", 0},
            {"no-unmounted", NULL, "leave out virtual threads that are not on a carrier thread", 0},
            {"collapsed", NULL, "print one line for each stack, as input for a flame graph", 0},
            DUMP_OPTION,
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
