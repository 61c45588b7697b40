/* What `stack` says about the threads that it was asked for. */
#pragma once

#include "analysis/waits/deadlocks.h"
#include "analysis/waits/stack_groups.h"
#include "model/jvm_facts.h"
#include "model/values.h"

struct stack_report {
    /* Set by the caller, who zeroes the rest. */
    const struct jvm_facts *jvm;
    thread_list threads;          /* Those that pass the filters. */
    struct map accounting;        /* As evidence_account_threads() gives it. Only for the text of single threads. */
    struct locals_source *locals; /* NULL unless they are asked for. */
    bool is_grouped;
    enum grouping grouping;

    stack_group_list groups;
    deadlock_list deadlocks;     /* Among all threads. */
    deadlock_list timed_circles; /* The same, where a wait can run out. */
};

void stack_report_complete(struct stack_report *report, const struct thread_dump *dump);
/* All but the locals. */
void stack_report_free(struct stack_report *report);
