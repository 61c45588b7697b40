/* Facts about the JVM. Whatever text a user gave it can hold a secret, so none is shown unless asked for. */
#include "analysis/phrases.h"
#include "analysis/wording.h"
#include "base/cstring.h"
#include "render/html/markup.h"
#include "render/html/parts.h"

enum {
    LONGEST_VALUE = 2000
};

static void add_pair(struct buffer *out, struct arena *arena, const char *name, const char *value) {
    markup_add(out, "<tr><th>%s</th> <td>%s</td></tr>\n", phrase_shortened(arena, name, LONGEST_VALUE),
               phrase_shortened(arena, value ? value : "unknown", LONGEST_VALUE));
}

static void begin_table(struct buffer *out, const char *title, const char *classes) {
    markup_add(out, "<div class=\"card\"><h3>%s</h3><table class=\"%s\">\n", title, classes);
}

static void end_table(struct buffer *out) {
    markup_add(out, "</table></div>\n");
}

static void add_facts(struct buffer *out, struct arena *arena, const struct jvm_facts *jvm,
                      const struct jvm_settings *settings) {
    begin_table(out, "Facts", "pairs");
    add_pair(out, arena, "Version", jvm->version);
    add_pair(out, arena, "Build", jvm->build);
    add_pair(out, arena, "Library", jvm->library);
    add_pair(out, arena, "CPU", jvm->cpu);
    add_pair(out, arena, "Collector", jvm->collector);
    add_pair(out, arena, "Collections",
             settings->counts_collections ? arena_printf(arena, "%llu", (unsigned long long)settings->collections)
                                          : NULL);
    add_pair(out, arena, "Largest heap",
             settings->flags.count ? phrase_size(arena, settings->maximum_heap_bytes) : NULL);
    VECTOR_EACH (space, &settings->spaces)
        add_pair(out, arena, arena_printf(arena, "Use of %s", space->name),
                 arena_printf(arena, "%s of %s committed", phrase_size(arena, space->used),
                              phrase_size(arena, space->committed)));
    end_table(out);
}

static void add_properties(struct buffer *out, struct arena *arena, const struct jvm_settings *settings) {
    begin_table(out, "Command line", "pairs");
    add_pair(out, arena, "Main", settings->command);
    VECTOR_EACH (argument, &settings->arguments)
        add_pair(out, arena, "JVM argument", *argument);
    end_table(out);
    begin_table(out, "System properties", "pairs");
    VECTOR_EACH (property, &settings->properties)
        add_pair(out, arena, property->name, property->value);
    end_table(out);
}

static void add_flags(struct buffer *out, const struct report *report, bool by_jvm) {
    struct arena *arena = &report->diagnosis->arena;
    VECTOR_EACH (setting, &report->settings->flags) {
        bool is_hidden = setting->value.form == FLAG_TEXT && !report->shows_properties;
        if (!string_equals(setting->origin, "default") && string_equals(setting->origin, "ergonomic") == by_jvm)
            add_pair(out, arena, setting->name,
                     arena_printf(arena, "%s (%s)", is_hidden ? "left out" : flag_text(arena, setting->value),
                                  setting->origin));
    }
}

void report_add_settings(struct buffer *out, const struct report *report) {
    struct arena *arena = &report->diagnosis->arena;
    const struct jvm_settings *settings = report->settings;
    add_facts(out, arena, report->diagnosis->jvm, settings);
    begin_table(out, "Flags that were set", "pairs flags");
    if (!settings->flags.count)
        add_pair(out, arena, "All flags", NULL);
    add_flags(out, report, false);
    add_flags(out, report, true);
    end_table(out);
    if (report->shows_properties)
        add_properties(out, arena, settings);
}
