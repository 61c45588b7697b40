/* Findings, stacks and memory as one web page. */
#pragma once

#include "analysis/memory/overview.h"
#include "analysis/why/diagnosis.h"
#include "model/settings.h"

struct report {
    struct diagnosis *diagnosis;
    const struct retained *retained; /* NULL if the heap was not read. */
    const struct roots *roots;
    const struct memory_overview *memory; /* There whenever `retained` is. */
    const char *const *values;            /* In step with the retained parts; NULL unless values are shown. */
    const struct jvm_settings *settings;
    bool shows_properties; /* And the command line, and flags that are texts. */
};

/* Appends the page. */
void report_write(const struct report *report, struct buffer *out);
