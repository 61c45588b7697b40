#include "render/settings.h"
#include "analysis/memory/collector_times.h"
#include "analysis/phrases.h"
#include "analysis/wording.h"
#include "base/cstring.h"
#include "base/text.h"

#include <inttypes.h>

static void print_heading(struct output *output, const char *title) {
    if (output->text.length)
        buffer_add_char(&output->text, '\n');
    output_style(output, STYLE_HEADING);
    buffer_add_string(&output->text, title);
    output_style(output, STYLE_PLAIN);
    buffer_add_char(&output->text, '\n');
}

static void print_fact(struct output *output, const char *label, const char *value) {
    buffer_printf(&output->text, "  %-26s", label);
    text_add_escaped(&output->text, value ? value : "unknown");
    buffer_add_char(&output->text, '\n');
}

/* An empty section would say that there are none. */
static void print_section(struct output *output, const char *title, bool is_known) {
    print_heading(output, title);
    if (!is_known)
        buffer_add_string(&output->text, "  unknown\n");
}

static void print_size(struct output *output, const char *label, uint64_t bytes) {
    buffer_printf(&output->text, "  %-26s", label);
    output_size(output, bytes);
    buffer_add_char(&output->text, '\n');
}

static void print_pair(struct output *output, const char *name, const char *value) {
    buffer_add_string(&output->text, "  ");
    text_add_escaped(&output->text, name);
    buffer_add_char(&output->text, '=');
    text_add_escaped(&output->text, value);
}

static void print_heap(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings) {
    struct arena arena = {0};
    print_heading(output, "Heap");
    print_fact(output, "collector", jvm->collector);
    if (settings->initial_heap_bytes)
        print_size(output, "initial size", settings->initial_heap_bytes);
    print_size(output, "maximum size", settings->maximum_heap_bytes);
    print_fact(output, "compressed oops", settings->has_compressed_oops ? "yes" : "no");
    print_fact(output, "compressed class pointers", settings->has_compressed_class_pointers ? "yes" : "no");
    print_fact(output, "compact object headers", settings->has_compact_headers ? "yes" : "no");
    print_size(output, "object alignment", settings->object_alignment);
    print_fact(output, "collections",
               settings->counts_collections ? arena_printf(&arena, "%" PRIu64, settings->collections) : NULL);
    VECTOR_EACH (space, &settings->spaces) {
        buffer_printf(&output->text, "  %-26s", space->name);
        output_size(output, space->used);
        buffer_add_string(&output->text, " used of ");
        output_size(output, space->committed);
        buffer_add_string(&output->text, " committed\n");
    }
    arena_free(&arena);
}

static void print_area(struct output *output, struct arena *arena, const char *label, struct area_use area) {
    const char *limit = area.limit == LIMIT_NONE ? ", with no limit"
                        : area.limit == LIMIT_UNKNOWN
                            ? ""
                            : arena_printf(arena, ", at most %s", phrase_size(arena, area.limit));
    print_fact(output, label,
               area.is_known ? arena_printf(arena, "%s used of %s committed%s", phrase_size(arena, area.used),
                                            phrase_size(arena, area.committed), limit)
                             : arena_printf(arena, "unknown%s", limit));
}

static void print_other_memory(struct output *output, struct arena *arena, const struct memory_use *use) {
    print_heading(output, "Outside the heap");
    print_area(output, arena, "metaspace", use->metaspace);
    if (use->class_space.is_known)
        print_area(output, arena, "  of that, class space", use->class_space);
    print_area(output, arena, "code cache", use->code_cache);
    print_area(output, arena, "direct buffers", use->direct);
}

static const char *phrase_time_taken(struct arena *arena, const struct collector_time *time) {
    bool is_short = time->seconds < 1;
    return arena_printf(arena, "%.1f %s in %s", is_short ? 1e3 * time->seconds : time->seconds, is_short ? "ms" : "s",
                        phrase_count(arena, time->runs, "run"));
}

static void print_collector_times(struct output *output, struct arena *arena, struct collector_times times) {
    double total = 0;
    print_section(output, "Time in collections", times.count);
    for (const struct collector_time *each = times.collectors; each < times.collectors + times.count; each++) {
        print_fact(output, phrase_time_taken(arena, each), each->name);
        total += each->seconds;
    }
    if (times.count && times.uptime > MAX_OF(total, 1))
        buffer_printf(&output->text, "  That is %.1f%% of the %.0f s since the JVM started.\n",
                      100 * total / times.uptime, times.uptime);
}

void settings_print_text(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings,
                         const struct memory_use *use, bool shows_all_flags) {
    struct arena arena = {0};
    print_heading(output, "JVM");
    print_fact(output, "process", arena_printf(&arena, "%d", jvm->process_id));
    if (jvm->inner_id != jvm->process_id)
        print_fact(output, "in its container", arena_printf(&arena, "%d", jvm->inner_id));
    print_fact(output, "version", jvm->version);
    print_fact(output, "build", jvm->build);
    print_fact(output, "library", jvm->library);
    print_heading(output, settings->is_masked ? "Command line (--secrets shows what *** hides, here and below)"
                                              : "Command line");
    print_fact(output, "main", settings->command);
    VECTOR_EACH (argument, &settings->arguments)
        print_fact(output, argument == settings->arguments.items ? "JVM arguments" : "", *argument);
    if (!settings->arguments.count && jvm->has_lost_variables)
        print_fact(output, "JVM arguments", NULL);
    print_heap(output, jvm, settings);
    print_other_memory(output, &arena, use);
    print_collector_times(output, &arena, collector_times_find(jvm, &settings->counters));
    print_section(output,
                  shows_all_flags || !settings->flags.count ? "Flags"
                                                            : "Flags that were set (--all-flags shows the rest)",
                  settings->flags.count);
    VECTOR_EACH (setting, &settings->flags) {
        if (!shows_all_flags && string_equals(setting->origin, "default"))
            continue;
        print_pair(output, setting->name, flag_text(&arena, setting->value));
        buffer_printf(&output->text, " (%s)\n", setting->origin);
    }
    print_section(output, "System properties", settings->properties.count);
    VECTOR_EACH (property, &settings->properties) {
        print_pair(output, property->name, property->value);
        buffer_add_char(&output->text, '\n');
    }
    print_section(output, "Performance counters", settings->counters.count || !jvm->warnings->is_partial);
    VECTOR_EACH (counter, &settings->counters) {
        print_pair(output, counter->name,
                   counter->text ? counter->text : arena_printf(&arena, "%" PRId64, counter->number));
        buffer_add_char(&output->text, '\n');
    }
    arena_free(&arena);
}
