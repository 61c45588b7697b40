#include "render/settings.h"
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

void settings_print_text(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings,
                         bool shows_all_flags) {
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
