/* The report as one HTML file. Its scripts draw everything from data in the form that page/types.js describes. */
#pragma once

#include "base/buffer.h"

void page_write(const char *json, size_t length, struct buffer *out);
/* Of a page without data. */
size_t page_empty_size(void);
/* What that much of the data takes in the page. */
size_t page_data_size(const char *json, size_t length);
