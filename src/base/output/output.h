/* Standard output, written in large pieces. */
#pragma once

#include "base/buffer.h"

struct output {
    struct buffer text;
    bool has_color;
    bool is_kept; /* The text is for its owner, and never written. */
    bool json_needs_comma;
    int failure; /* The errno of the first write that failed. */
    size_t pieces;
    struct output_writer *writer; /* For a long output, up to its next output_flush(). */
};

enum style {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_ALARM
};

void output_open(struct output *output);
void output_flush(struct output *output);
/* Call between records, so that long output is not all held in memory. */
void output_flush_if_full(struct output *output);
void output_style(struct output *output, enum style style);
/* Such as "1.5 GiB". */
void output_size(struct output *output, uint64_t bytes);

/* A line on standard error, with a target's text made safe. */
void report_line(const char *label, const char *text);
