/*
 * The report, or a profile, as one HTML file. What must show without scripts is written as markup. The scripts draw the
 * rest from data in the form that page/types.js describes.
 */
#pragma once

#include "base/buffer.h"

enum page_kind {
    PAGE_REPORT,
    PAGE_PROFILE
};

/* In the order in which a page has them. Each takes the place of a comment with its name, such as <!-- TITLE -->. */
enum page_part {
    PART_TITLE,
    PART_SUMMARY,
    PART_FINDINGS,
    PART_WAITS,
    PART_CHECKS,
    PART_ACCOUNT,
    PART_METHODS,
    PART_JVM,
    PART_FOOTER,
    PAGE_PARTS
};

/* It starts zeroed but for its kind. */
struct page {
    enum page_kind kind;
    struct buffer parts[PAGE_PARTS];
};

/* Appends the page, and frees its parts. */
void page_finish(struct page *page, const struct buffer *json, struct buffer *out);
/* Of a report, without its data. */
size_t page_size(const struct page *page);
/* What that much of the data takes in the page. */
size_t page_data_size(const char *json, size_t length);
