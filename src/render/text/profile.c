#include "render/profile.h"
#include "analysis/phrases.h"
#include "base/text.h"
#include "render/text/paragraph.h"

enum {
    MOST_UNSHOWN_NAMES = 2,
    FEWER_FOR_PATHS = 3 /* A path takes several lines. */
};

static const double LEAST_PERCENT = 0.05;

static void add_heading(struct output *output, const char *heading) {
    buffer_add_char(&output->text, '\n');
    output_style(output, STYLE_HEADING);
    buffer_add_string(&output->text, heading);
    output_style(output, STYLE_PLAIN);
    buffer_add_char(&output->text, '\n');
}

static void add_summary(struct buffer *text, struct hot_spots *spots) {
    const struct profile *profile = spots->profile;
    const struct profile_totals *totals = &profile->totals;
    text_add_escaped(text, arena_printf(&spots->arena, "%s profile of %s", profile->is_wall ? "Wall-clock" : "CPU",
                                        profile->jvm->name));
    buffer_printf(text, " over %.1f s: %s, %llu lost.\n", totals->seconds,
                  phrase_count(&spots->arena, totals->samples, "sample"), (unsigned long long)totals->lost_samples);
    buffer_printf(text, "The process used %.2f s of CPU, or %.0f%% of a core. The shares below are of %.2f s %s.\n",
                  totals->cpu_seconds, totals->seconds > 0 ? 100 * totals->cpu_seconds / totals->seconds : 0,
                  spots->seconds, profile->is_wall ? "that threads were alive" : "of CPU");
    if (spots->unshown_seconds < MAX_OF(0.01, totals->cpu_seconds / 100))
        return;
    buffer_printf(text, "Threads that run no Java code used %.2f s (", spots->unshown_seconds);
    for (size_t i = 0; i < MIN_OF(spots->unshown_threads.count, MOST_UNSHOWN_NAMES); i++) {
        buffer_add_string(text, i ? ", " : "");
        text_add_escaped(text, spots->unshown_threads.items[i].name);
        buffer_printf(text, " %.2f s", spots->unshown_threads.items[i].seconds);
    }
    buffer_add_string(text, "); --mixed shows them.\n");
}

static void add_place(struct buffer *text, const struct location *location) {
    const char *file = location->method ? location->method->source_file : location->library;
    if (!file || (location->method && location->line < 0))
        return;
    buffer_add_string(text, " (");
    text_add_escaped(text, file);
    if (location->method)
        buffer_printf(text, ":%d", location->line);
    buffer_add_char(text, ')');
}

void profile_add_method_lines(struct buffer *text, const struct hot_spots *spots, size_t limit) {
    buffer_add_string(text, "   SELF   TOTAL  METHOD (HOTTEST LINE)\n");
    for (size_t i = 0; i < MIN_OF(spots->methods.count, limit) && spots->methods.items[i].hottest_line; i++) {
        const struct hot_method *method = &spots->methods.items[i];
        if (hot_spots_percent(spots, method->self_seconds) < LEAST_PERCENT && method->function->is_mark)
            continue;
        buffer_printf(text, "%6.1f%% %6.1f%%  ", hot_spots_percent(spots, method->self_seconds),
                      hot_spots_percent(spots, method->total_seconds));
        text_add_escaped(text, method->function->name);
        add_place(text, method->hottest_line);
        buffer_add_char(text, '\n');
    }
}

static void add_path(struct buffer *text, const struct hot_spots *spots, const struct hot_path *path) {
    buffer_printf(text, "%6.1f%%  ", hot_spots_percent(spots, path->seconds));
    if (path->wait) {
        text_add_escaped(text, path->wait);
        buffer_add_char(text, '\n');
    }
    for (size_t i = 0; i < path->count; i++) {
        const struct location *location = path->steps[i].location;
        buffer_add_string(text, !i && !path->wait            ? ""
                                : path->steps[i].follows_gap ? "           ... from "
                                : i                          ? "           from "
                                                             : "           in ");
        text_add_escaped(text, spots->profile->lines.items[location->index]->function->name);
        add_place(text, location);
        buffer_add_char(text, '\n');
    }
}

static void add_shares(struct buffer *text, const struct hot_spots *spots, const hot_share_list *shares, size_t limit) {
    for (size_t i = 0; i < MIN_OF(shares->count, limit); i++) {
        const struct hot_share *share = &shares->items[i];
        buffer_printf(text, "%6.1f%% %9.2f s  ", hot_spots_percent(spots, share->seconds), share->seconds);
        text_add_escaped(text, share->name);
        buffer_add_string(text, share->kind == THREAD_VIRTUAL ? " (virtual)\n" : "\n");
    }
    if (shares->count > limit)
        buffer_printf(text, "                     and %zu more\n", shares->count - limit);
}

static void add_lists(struct output *output, const struct hot_spots *spots, size_t limit) {
    struct buffer *text = &output->text;
    if (spots->profile->is_wall) {
        add_heading(output, "What the threads do");
        add_shares(text, spots, &spots->waits, limit);
    }
    add_heading(output, "Hottest methods");
    profile_add_method_lines(text, spots, limit);
    if (spots->paths.count)
        add_heading(output, "Hottest call paths");
    for (size_t i = 0; i < MIN_OF(spots->paths.count, (limit - 1) / FEWER_FOR_PATHS + 1); i++)
        add_path(text, spots, &spots->paths.items[i]);
    add_heading(output, "Threads");
    add_shares(text, spots, &spots->threads, (limit - 1) / FEWER_FOR_PATHS + 1);
}

void profile_print_text(struct output *output, struct hot_spots *spots, size_t limit, const char *file) {
    struct buffer *text = &output->text;
    add_summary(text, spots);
    if (spots->profile->totals.samples)
        add_lists(output, spots, limit);
    else if (!spots->profile->is_wall)
        buffer_add_string(text, "\nNo thread was running at any sample. --wall shows what the threads wait for.\n");
    const char *note = hot_spots_inlining_note(spots);
    if (note) {
        buffer_add_char(text, '\n');
        paragraph_add(text, "", note);
    }
    if (file) {
        buffer_add_string(text, "\nWrote ");
        text_add_escaped(text, file);
        buffer_add_string(text, ".\n");
    }
}
