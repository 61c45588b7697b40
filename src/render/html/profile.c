/* A profile as a page, with the data that page/types.js calls ProfileData. */
#include "render/profile.h"
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "base/output/json.h"
#include "render/html/markup.h"
#include "render/html/page.h"

enum {
    METHODS = 1000
};

static void add_frames(struct output *data, const struct profile *profile) {
    json_begin_array(data, "frames");
    VECTOR_EACH (function, &profile->functions) {
        const struct location *location = &(*function)->first_line->location;
        json_begin_array(data, NULL);
        json_string(data, NULL, (*function)->name);
        json_string(data, NULL,
                    (*function)->is_mark              ? "mark"
                    : location->kind != LOCATION_JAVA ? "native"
                    : location_is_in_jdk(location)    ? "jdk"
                                                      : "own");
        json_end_array(data);
    }
    json_end_array(data);
}

/* The page counts calls from 1. */
static void add_calls(struct output *data, const struct profile *profile) {
    const struct profile_call **calls = memory_allocate(profile->call_by_key.count + 1, sizeof(void *));
    MAP_EACH (entry, &profile->call_by_key)
        calls[((const struct profile_call *)entry->value)->index] = entry->value;
    json_begin_array(data, "calls");
    for (const struct profile_call **call = calls; *call; call++) {
        json_integer(data, NULL, (*call)->index + 1 - ((*call)->caller ? (*call)->caller->index + 1 : 0));
        json_integer(data, NULL, (*call)->line->function->index);
    }
    json_end_array(data);
    free(calls);
}

static void add_times(struct output *data, const struct profile *profile) {
    json_begin_array(data, "thread_names");
    VECTOR_EACH (thread, &profile->threads)
        json_string(data, NULL, (*thread)->name);
    json_end_array(data);
    json_begin_array(data, "times");
    VECTOR_EACH (row, &profile->rows) {
        if ((*row)->seconds <= 0)
            continue;
        json_begin_array(data, NULL);
        json_integer(data, NULL, (*row)->leaf->index + 1);
        json_integer(data, NULL, (*row)->stance.thread->index);
        json_integer(data, NULL, (int64_t)((*row)->seconds * 1e6) + 1);
        json_end_array(data);
    }
    json_end_array(data);
}

static void add_summary(struct page *page, struct hot_spots *spots) {
    struct arena *arena = &spots->arena;
    struct buffer *out = &page->parts[PART_SUMMARY];
    const struct profile *profile = spots->profile;
    const struct profile_totals *totals = &profile->totals;
    const char *title = arena_printf(arena, "%s profile of process %d", profile->is_wall ? "Wall-clock" : "CPU",
                                     profile->jvm->process_id);
    markup_add(&page->parts[PART_TITLE], "%s", title);
    markup_add(out, "<h1>%s</h1>\n<dl>", title);
    markup_add_fact(out, "Length", arena_printf(arena, "%.2f s", totals->seconds));
    markup_add_fact(out, "CPU of the process", arena_printf(arena, "%.2f s", totals->cpu_seconds));
    if (spots->unshown_seconds > 0)
        markup_add_fact(out, "Of that, in threads without Java code",
                        arena_printf(arena, "%.2f s", spots->unshown_seconds));
    markup_add_fact(out, "Samples",
                    arena_printf(arena, "%s (%s lost)", phrase_number(arena, totals->samples),
                                 phrase_number(arena, totals->lost_samples)));
    markup_add_jvm_facts(out, profile->jvm);
    markup_add(out, "</dl>\n");
    markup_add_warnings(out, profile->jvm->warnings, "warning");
    markup_add(&page->parts[PART_FOOTER], "<p>%s</p><p>Made by jloupe %s.</p>\n", hot_spots_inlining_note(spots) ?: "",
               JLOUPE_VERSION);
}

static void add_share(struct buffer *out, struct hot_spots *spots, double seconds) {
    const char *share = arena_printf(&spots->arena, "%.1f%%", hot_spots_percent(spots, seconds));
    markup_add(out, " <td class=\"number bar\" style=\"--share:%s\">%s</td>", share, share);
}

static void add_methods(struct buffer *out, struct hot_spots *spots) {
    for (size_t i = 0; i < MIN_OF(spots->methods.count, METHODS); i++) {
        const struct hot_method *method = &spots->methods.items[i];
        const struct location *line = method->hottest_line;
        markup_add(out, "<tr><td><code>");
        markup_add_names(out, method->function->name);
        markup_add(out, "</code>");
        if (line && line->method && line->method->source_file && line->line >= 0)
            markup_add(out, " <span class=\"faint\">%s</span>",
                       arena_printf(&spots->arena, "%s:%d", line->method->source_file, line->line));
        markup_add(out, "</td>");
        add_share(out, spots, method->self_seconds);
        add_share(out, spots, method->total_seconds);
        markup_add(out, "</tr>\n");
    }
}

void profile_write_page(struct hot_spots *spots, struct buffer *out) {
    struct page page = {.kind = PAGE_PROFILE};
    struct output data = {0};
    add_summary(&page, spots);
    add_methods(&page.parts[PART_METHODS], spots);
    json_begin_object(&data, NULL);
    add_frames(&data, spots->profile);
    add_calls(&data, spots->profile);
    add_times(&data, spots->profile);
    json_end_object(&data);
    page_finish(&page, &data.text, out);
    buffer_free(&data.text);
}
