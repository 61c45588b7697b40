/* The parts of the report's data, each as members of an object that is open. page/types.js describes them. */
#pragma once

#include "base/output/output.h"
#include "render/html/report.h"

/* It keeps to about `room` bytes of the page, and says what it leaves out for that. */
void report_add_stacks(struct output *data, struct diagnosis *diagnosis, size_t room);
void report_add_heap(struct output *data, const struct report *report);
void report_add_settings(struct output *data, const struct report *report);
