#include "base/text.h"
#include "render/profile.h"

#include <inttypes.h>
#include <wchar.h>

enum {
    NAME_WIDTH = 28,
    MOST_METHODS = 10
};

static double percent_of_interval(const struct jvm_load *load, double seconds) {
    return load->seconds > 0 ? 100 * seconds / load->seconds : 0;
}

static void add_rate(struct buffer *text, const struct jvm_load *load, uint64_t bytes) {
    text_add_size(text, load->seconds > 0 ? (uint64_t)((double)bytes / load->seconds) : 0);
    buffer_add_string(text, "/s");
}

static void add_collector(struct buffer *text, const struct jvm_load *load) {
    const struct collector_load *collector = &load->collector;
    buffer_printf(text, "GC       %.1f%% of the time in pauses", percent_of_interval(load, collector->seconds));
    if (collector->collections >= 0)
        buffer_printf(text, ", %" PRId64 " collection%s", collector->collections,
                      collector->collections == 1 ? "" : "s");
    VECTOR_EACH (cause, &collector->causes) {
        buffer_add_string(text, cause == collector->causes.items ? ": " : ", ");
        text_add_escaped(text, cause->name);
    }
    buffer_add_char(text, '\n');
}

static void add_virtual_threads(struct buffer *text, const struct virtual_counts *counts) {
    if (!counts->is_known)
        buffer_add_string(text, "Virtual  not counted, as collections kept moving them\n");
    else
        buffer_printf(text,
                      "Virtual  %" PRIu64 ": %" PRIu64 " mounted, %" PRIu64 " ready, %" PRIu64 " blocked, %" PRIu64
                      " waiting, %" PRIu64 " timed waiting\n",
                      virtual_counts_sum(counts), counts->mounted, counts->ready, counts->blocked, counts->waiting,
                      counts->timed_waiting);
}

void top_add_summary(struct buffer *text, const struct top_view *view) {
    const struct jvm_load *load = view->load;
    buffer_printf(text, "Process %d, JDK ", load->jvm->process_id);
    text_add_escaped(text, load->jvm->version);
    buffer_printf(text, ", %s, %zu threads, over %.1f s\n", load->jvm->collector, load->threads.count, load->seconds);
    buffer_printf(text, "CPU      %.0f%% of a core, with %.0f%% in threads that run no Java code\n",
                  percent_of_interval(load, load->cpu_seconds), percent_of_interval(load, load->own_cpu_seconds));
    add_collector(text, load);
    buffer_add_string(text, "Memory   heap ");
    text_add_size(text, load->heap_used);
    buffer_add_string(text, " of ");
    text_add_size(text, load->heap_maximum);
    buffer_add_string(text, ", RSS ");
    text_add_size(text, load->resident_bytes);
    buffer_add_string(text, ", allocating ");
    add_rate(text, load, busy_threads_allocated(load));
    buffer_add_char(text, '\n');
    if (load->jvm->has_virtual_threads)
        add_virtual_threads(text, &load->virtual);
}

void top_add_thread_heading(struct buffer *text, int name_width) {
    buffer_printf(text, "    TID   CPU   ALLOCATING  %-13s  %-*s  DOING\n", "STATE", name_width, "THREAD");
}

/* Outside a terminal no locale is set, and each character counts as one. */
static int columns_of(uint32_t character) {
    int columns = wcwidth((wchar_t)character);
    return columns < 0 ? 1 : columns;
}

/* The threads of a pool differ at the end of their names, so a long one loses its middle. */
static void add_fitted_name(struct buffer *text, const char *name, int width) {
    struct buffer safe = {0};
    text_add_escaped(&safe, name);
    const char *next = buffer_string(&safe), *end = next + safe.length;
    int length = 0, used = 0;
    for (const char *counted = next; counted < end;)
        length += columns_of(text_next_code_point(&counted, end));
    bool is_cut = false;
    for (int column = 0; next < end;) {
        uint32_t character = text_next_code_point(&next, end);
        int columns = columns_of(character);
        if (length <= width || (!is_cut && column + columns <= width / 2) || column > length - width + width / 2) {
            text_add_code_point(text, character);
            used += columns;
        } else if (!is_cut) {
            buffer_add_char(text, '~');
            is_cut = true;
            used++;
        }
        column += columns;
    }
    buffer_printf(text, "%*s", MAX_OF(width - used, 0), "");
    buffer_free(&safe);
}

void top_add_thread(struct buffer *text, const struct top_view *view, const struct busy_thread *thread,
                    int name_width) {
    struct buffer rate = {0};
    if (thread->load->allocated_bytes >= 0)
        add_rate(&rate, view->load, thread->load->allocated_bytes);
    buffer_printf(text, "%7d %4.0f%% %12s  %-13s  ", thread->load->target_id,
                  percent_of_interval(view->load, thread->load->cpu_seconds), rate.length ? buffer_string(&rate) : "-",
                  thread->state ? thread->state : "-");
    add_fitted_name(text, thread->load->name, name_width);
    buffer_add_string(text, "  ");
    text_add_escaped(text, thread->doing                         ? thread->doing
                           : thread->load->kind == THREAD_NATIVE ? "runs no Java code"
                                                                 : "-");
    buffer_add_char(text, '\n');
    buffer_free(&rate);
}

void top_print_text(struct output *output, const struct top_view *view, size_t limit) {
    struct buffer *text = &output->text;
    top_add_summary(text, view);
    buffer_add_char(text, '\n');
    top_add_thread_heading(text, NAME_WIDTH);
    size_t listed = 0;
    VECTOR_EACH (thread, &view->threads) {
        if (!thread->is_idle_service && listed < limit) {
            top_add_thread(text, view, thread, NAME_WIDTH);
            listed++;
        }
    }
    if (view->threads.count > listed)
        buffer_printf(text, "and %zu more%s\n", view->threads.count - listed,
                      listed < limit ? " of the JVM's own, all idle" : "");
    if (view->spots.profile->totals.samples) {
        buffer_add_char(text, '\n');
        profile_add_method_lines(text, &view->spots, MIN_OF(limit, MOST_METHODS));
    }
}
