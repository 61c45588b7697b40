/* A profile as a page, with the data that page/types.js calls ProfileData. */
#include "render/profile.h"
#include "analysis/waits/frames.h"
#include "base/output/json.h"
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

void profile_write_page(struct hot_spots *spots, struct buffer *page) {
    struct output data = {0};
    json_begin_document(&data, "jloupe.profile-page");
    json_string(&data, "jloupe", JLOUPE_VERSION);
    profile_add_json_summary(&data, spots);
    json_real(&data, "unshown_seconds", spots->unshown_seconds);
    profile_add_json_methods(&data, spots, METHODS);
    add_frames(&data, spots->profile);
    add_calls(&data, spots->profile);
    add_times(&data, spots->profile);
    json_end_document(&data, spots->profile->jvm->warnings);
    page_write(PAGE_PROFILE, data.text.data, data.text.length, page);
    buffer_free(&data.text);
}
