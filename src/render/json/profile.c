/* The JSON of `profile` and `top`. */
#include "render/profile.h"
#include "base/output/json.h"
#include "render/json/target.h"

static void json_seconds(struct output *output, const char *key, double seconds) {
    json_real(output, key, (double)(int64_t)(seconds * 1e6 + 0.5) / 1e6);
}

static const char *kind_name(enum thread_kind kind) {
    static const char *const names[] = {
        [THREAD_PLATFORM] = "platform", [THREAD_VIRTUAL] = "virtual", [THREAD_NATIVE] = "native"};
    return names[kind];
}

/* Takes NULL. */
static void add_place(struct output *output, const struct location *location) {
    json_string(output, "file",
                !location          ? NULL
                : location->method ? location->method->source_file
                                   : location->library);
    json_optional_integer(output, "line", location ? location->line : 0, location && location->line >= 0);
}

static void add_frame(struct output *output, const struct profile_line *line) {
    json_begin_object(output, NULL);
    json_string(output, "name", line->function->name);
    add_place(output, &line->location);
    json_end_object(output);
}

static void add_stack(struct output *output, const struct profile_call *call) {
    json_begin_array(output, "stack");
    for (; call; call = call->caller)
        add_frame(output, call->line);
    json_end_array(output);
}

static void add_summary(struct output *output, struct hot_spots *spots) {
    const struct profile *profile = spots->profile;
    const struct profile_totals *totals = &profile->totals;
    json_target(output, profile->jvm);
    json_string(output, "clock", profile->is_wall ? "wall" : "cpu");
    json_real(output, "rate", profile->rate);
    json_seconds(output, "seconds", totals->seconds);
    json_seconds(output, "cpu_seconds", totals->cpu_seconds);
    json_seconds(output, "profiled_seconds", spots->seconds);
    json_unsigned(output, "ticks", totals->ticks);
    json_unsigned(output, "samples", totals->samples);
    json_unsigned(output, "lost_samples", totals->lost_samples);
    json_unsigned(output, "approximate_samples", totals->approximate_samples);
    json_unsigned(output, "stops", totals->stops);
    json_seconds(output, "stopped_seconds", totals->stopped_seconds);
    json_string(output, "inlining_note", hot_spots_inlining_note(spots));
}

static void add_methods(struct output *output, const struct hot_spots *spots, size_t limit) {
    json_begin_array(output, "methods");
    for (size_t i = 0; i < MIN_OF(spots->methods.count, limit); i++) {
        const struct hot_method *method = &spots->methods.items[i];
        json_begin_object(output, NULL);
        json_string(output, "name", method->function->name);
        json_seconds(output, "self_seconds", method->self_seconds);
        json_seconds(output, "total_seconds", method->total_seconds);
        add_place(output, method->hottest_line);
        json_end_object(output);
    }
    json_end_array(output);
}

static void add_paths(struct output *output, const struct hot_spots *spots, size_t limit) {
    json_begin_array(output, "paths");
    for (size_t i = 0; i < MIN_OF(spots->paths.count, limit); i++) {
        const struct hot_path *path = &spots->paths.items[i];
        json_begin_object(output, NULL);
        json_seconds(output, "seconds", path->seconds);
        json_string(output, "wait", path->wait);
        json_begin_array(output, "frames");
        for (size_t step = 0; step < path->count; step++)
            add_frame(output, spots->profile->lines.items[path->steps[step].location->index]);
        json_end_array(output);
        json_end_object(output);
        output_flush_if_full(output);
    }
    json_end_array(output);
}

static void add_shares(struct output *output, const char *key, const hot_share_list *shares, size_t limit,
                       bool are_threads) {
    json_begin_array(output, key);
    for (size_t i = 0; i < MIN_OF(shares->count, limit); i++) {
        json_begin_object(output, NULL);
        json_string(output, "name", shares->items[i].name);
        if (are_threads)
            json_string(output, "kind", kind_name(shares->items[i].kind));
        json_seconds(output, "seconds", shares->items[i].seconds);
        json_end_object(output);
    }
    json_end_array(output);
}

void profile_print_json(struct output *output, struct hot_spots *spots, size_t limit, const char *file) {
    json_begin_document(output, "jloupe.profile");
    add_summary(output, spots);
    json_string(output, "file", file);
    add_methods(output, spots, limit);
    add_paths(output, spots, limit);
    add_shares(output, "waits", &spots->waits, limit, false);
    add_shares(output, "threads", &spots->threads, limit, true);
    add_shares(output, "unshown_threads", &spots->unshown_threads, limit, true);
    json_end_document(output, spots->profile->jvm->warnings);
}

static void add_collector(struct output *output, const struct collector_load *collector) {
    json_begin_object(output, "gc");
    json_seconds(output, "pause_seconds", collector->seconds);
    json_optional_integer(output, "collections", collector->collections, collector->collections >= 0);
    json_begin_array(output, "causes");
    VECTOR_EACH (cause, &collector->causes) {
        json_begin_object(output, NULL);
        json_string(output, "name", cause->name);
        json_seconds(output, "seconds", cause->seconds);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_object(output);
}

static void add_virtual_counts(struct output *output, const struct virtual_counts *counts) {
    if (!counts->is_known) {
        json_raw(output, "virtual_threads", "null");
        return;
    }
    json_begin_object(output, "virtual_threads");
    json_unsigned(output, "mounted", counts->mounted);
    json_unsigned(output, "ready", counts->ready);
    json_unsigned(output, "blocked", counts->blocked);
    json_unsigned(output, "waiting", counts->waiting);
    json_unsigned(output, "timed_waiting", counts->timed_waiting);
    json_end_object(output);
}

static void add_busy_thread(struct output *output, const struct busy_thread *thread) {
    const struct thread_load *load = thread->load;
    json_begin_object(output, NULL);
    json_string(output, "name", load->name);
    json_string(output, "kind", kind_name(load->kind));
    json_optional_integer(output, "id", load->id, load->id);
    json_integer(output, "tid", load->target_id);
    json_seconds(output, "cpu_seconds", load->cpu_seconds);
    json_optional_integer(output, "allocated_bytes", load->allocated_bytes, load->allocated_bytes >= 0);
    json_string(output, "state", thread->state);
    json_string(output, "doing", thread->doing);
    add_stack(output, load->doing ? load->doing->stance.call : NULL);
    json_end_object(output);
}

void top_print_json(struct output *output, struct top_view *view, size_t limit) {
    const struct jvm_load *load = view->load;
    json_begin_document(output, "jloupe.top");
    add_summary(output, &view->spots);
    json_seconds(output, "own_cpu_seconds", load->own_cpu_seconds);
    add_collector(output, &load->collector);
    json_unsigned(output, "heap_used_bytes", load->heap_used);
    json_unsigned(output, "heap_maximum_bytes", load->heap_maximum);
    json_unsigned(output, "resident_bytes", load->resident_bytes);
    add_virtual_counts(output, &load->virtual);
    json_begin_array(output, "threads");
    for (size_t i = 0; i < MIN_OF(view->threads.count, limit); i++) {
        add_busy_thread(output, &view->threads.items[i]);
        output_flush_if_full(output);
    }
    json_end_array(output);
    add_methods(output, &view->spots, limit);
    json_end_document(output, load->jvm->warnings);
}
