/* The report, or a profile, as one HTML file. Its scripts draw everything from data in the form that page/types.js
 * describes. */
#pragma once

#include "base/buffer.h"

enum page_kind {
    PAGE_REPORT,
    PAGE_PROFILE
};

void page_write(enum page_kind kind, const char *json, size_t length, struct buffer *out);
/* Of a report without data. */
size_t page_empty_size(void);
/* What that much of the data takes in the page. */
size_t page_data_size(const char *json, size_t length);
