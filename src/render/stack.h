/* The three forms in which `stack` prints. */
#pragma once

#include "analysis/waits/stack_report.h"
#include "base/output/output.h"

void stack_print_text(const struct stack_report *report, struct output *output);
void stack_print_json(const struct stack_report *report, struct output *output);
/* Takes groups made with GROUP_BY_METHODS. */
void stack_print_collapsed(const struct stack_report *report, struct output *output);
