/* Facts about the JVM. Whatever text a user gave it can hold a secret, so none is shown unless asked for. */
#include "analysis/phrases.h"
#include "analysis/wording.h"
#include "base/cstring.h"
#include "base/output/json.h"
#include "render/html/parts.h"

enum {
    LONGEST_VALUE = 2000
};

static void add_pair(struct output *data, struct arena *arena, const char *name, const char *value) {
    json_begin_array(data, NULL);
    json_string(data, NULL, phrase_shortened(arena, name, LONGEST_VALUE));
    json_string(data, NULL, phrase_shortened(arena, value ? value : "unknown", LONGEST_VALUE));
    json_end_array(data);
}

static void add_facts(struct output *data, struct arena *arena, const struct jvm_facts *jvm,
                      const struct jvm_settings *settings) {
    json_begin_array(data, "facts");
    add_pair(data, arena, "Version", jvm->version);
    add_pair(data, arena, "Build", jvm->build);
    add_pair(data, arena, "Library", jvm->library);
    add_pair(data, arena, "CPU", jvm->cpu);
    add_pair(data, arena, "Collector", jvm->collector);
    add_pair(data, arena, "Collections",
             settings->counts_collections ? arena_printf(arena, "%llu", (unsigned long long)settings->collections)
                                          : NULL);
    add_pair(data, arena, "Largest heap",
             settings->flags.count ? phrase_size(arena, settings->maximum_heap_bytes) : NULL);
    VECTOR_EACH (space, &settings->spaces)
        add_pair(data, arena, arena_printf(arena, "Use of %s", space->name),
                 arena_printf(arena, "%s of %s committed", phrase_size(arena, space->used),
                              phrase_size(arena, space->committed)));
    json_end_array(data);
}

static void add_properties(struct output *data, struct arena *arena, const struct jvm_settings *settings) {
    json_begin_array(data, "command_line");
    add_pair(data, arena, "Main", settings->command);
    VECTOR_EACH (argument, &settings->arguments)
        add_pair(data, arena, "JVM argument", *argument);
    json_end_array(data);
    json_begin_array(data, "properties");
    VECTOR_EACH (property, &settings->properties)
        add_pair(data, arena, property->name, property->value);
    json_end_array(data);
}

void report_add_settings(struct output *data, const struct report *report) {
    struct arena *arena = &report->diagnosis->arena;
    const struct jvm_settings *settings = report->settings;
    const char *main =
        settings->command ? arena_copy_text(arena, settings->command, strcspn(settings->command, " ")) : "";
    json_string(data, "main", phrase_shortened(arena, path_last_part(main), LONGEST_SHOWN_NAME));
    add_facts(data, arena, report->diagnosis->jvm, settings);
    json_begin_array(data, "flags");
    if (!settings->flags.count)
        add_pair(data, arena, "All flags", NULL);
    VECTOR_EACH (setting, &settings->flags) {
        bool is_hidden = setting->value.form == FLAG_TEXT && !report->shows_properties;
        if (!string_equals(setting->origin, "default"))
            add_pair(data, arena, setting->name,
                     arena_printf(arena, "%s (%s)", is_hidden ? "left out" : flag_text(arena, setting->value),
                                  setting->origin));
    }
    json_end_array(data);
    if (report->shows_properties)
        add_properties(data, arena, settings);
}
