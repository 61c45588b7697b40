/* The parts of the report. Data is added as members of an object that is open, which page/types.js describes. */
#pragma once

#include "analysis/waits/stack_groups.h"
#include "analysis/waits/wait_picture.h"
#include "base/output/output.h"
#include "render/html/page.h"
#include "render/html/report.h"

enum {
    REPORTED_FINDINGS = 10,
    MOST_LOCKS = 20,
    NAMED_WITNESSES = 20 /* Of the threads with one part in a finding. */
};

/* The title, the findings or what is said in their place, and the checks. `subject` names the JVM. */
void report_add_findings(struct page *page, struct diagnosis *diagnosis, const char *subject);
void report_add_waits(struct page *page, struct output *data, const struct wait_picture *picture, struct arena *arena);
/*
 * It keeps to about `room` bytes of the page, and says what it leaves out for that. The threads that the findings and
 * the picture name are the last to go.
 */
void report_add_stacks(struct output *data, struct diagnosis *diagnosis, const struct wait_picture *picture,
                       size_t room);
void report_add_heap(struct output *data, const struct report *report);
void report_add_settings(struct buffer *out, const struct report *report);

/* The line for lock number `index` of the group's first thread, such as "locked <0xf8168598> (a Ledger)". */
const char *report_lock_line(struct arena *arena, const struct stack_group *group, size_t index);
