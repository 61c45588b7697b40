/* The three forms in which `stack` prints. */
#pragma once

#include "analysis/waits/deadlocks.h"
#include "analysis/waits/stack_groups.h"
#include "base/output.h"
#include "postmortem/stack_locals.h"

struct stack_report {
    struct vm *vm;
    thread_list threads; /* Those that pass the filters. */
    struct map usage;    /* A `struct thread_usage` by target_id. Only for the text of single threads. */
    bool is_grouped;
    stack_group_list groups;
    deadlock_list deadlocks;     /* Among all threads. */
    deadlock_list timed_circles; /* The same, where a wait can run out. */
    struct stack_locals *locals; /* NULL unless they are asked for. */
};

void stack_print_text(const struct stack_report *report, struct output *output);
void stack_print_json(const struct stack_report *report, struct output *output);
/* Takes groups made with GROUP_BY_METHODS. */
void stack_print_collapsed(const struct stack_report *report, struct output *output);
