/* A profile, and one interval of `top`, in each form that they are shown in. */
#pragma once

#include "analysis/profile/busy_threads.h"
#include "analysis/profile/hot_spots.h"
#include "base/output/output.h"

/* `limit` is for each list. `file` is what has been written besides, or NULL. */
void profile_print_text(struct output *output, struct hot_spots *spots, size_t limit, const char *file);
void profile_print_json(struct output *output, struct hot_spots *spots, size_t limit, const char *file);
/* The number on each line is in milliseconds. */
void profile_print_collapsed(struct output *output, const struct hot_spots *spots);
/* One HTML file with the flame graph. */
void profile_write_page(struct hot_spots *spots, struct buffer *out);

/* A heading, and a line for each method that has time of its own. */
void profile_add_method_lines(struct buffer *text, const struct hot_spots *spots, size_t limit);

struct top_view {
    const struct jvm_load *load;
    busy_thread_list threads;
    struct hot_spots spots;
};

void top_print_text(struct output *output, const struct top_view *view, size_t limit);
void top_print_json(struct output *output, struct top_view *view, size_t limit);

/* The lines that the text and the terminal share. Each ends in a newline, and is safe for a terminal. */
void top_add_summary(struct buffer *text, const struct top_view *view);
void top_add_thread_heading(struct buffer *text, int name_width);
void top_add_thread(struct buffer *text, const struct top_view *view, const struct busy_thread *thread, int name_width);
