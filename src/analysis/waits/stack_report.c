#include "analysis/waits/stack_report.h"

#include "analysis/phrases.h"
#include "analysis/waits/occupation.h"

static void remark_on_timed_circles(const struct stack_report *report) {
    struct arena arena = {0};
    const struct java_thread *first = report->timed_circles.items[0];
    warn_remark(report->jvm->warnings,
                "threads wait in %s with a time limit, as %s does for %s; `jloupe why` tells whether that lasts",
                phrase_count(&arena, report->timed_circles.count, "circle"), phrase_thread(&arena, first),
                phrase_thread(&arena, deadlock_next(first)));
    arena_free(&arena);
}

void stack_report_complete(struct stack_report *report, const struct thread_dump *dump) {
    if (!report->threads.count)
        warn_remark(report->jvm->warnings, "none of the %zu threads passes the filter", dump->threads.count);
    deadlocks_find(dump, &report->deadlocks, &report->timed_circles);
    if (report->timed_circles.count)
        remark_on_timed_circles(report);
    if (report->is_grouped)
        stack_groups_build(&report->threads, report->grouping, &report->groups);
    if (report->grouping == GROUP_BY_PLACE)
        stack_groups_rank(&report->groups);
}

void stack_report_free(struct stack_report *report) {
    VECTOR_FREE(&report->threads);
    map_free(&report->accounting);
    stack_groups_free(&report->groups);
    VECTOR_FREE(&report->deadlocks);
    VECTOR_FREE(&report->timed_circles);
}
