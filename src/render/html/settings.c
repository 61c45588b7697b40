/* Facts about the JVM. Whatever text a user gave it can hold a secret, so none is shown unless asked for. */
#include "analysis/phrases.h"
#include "base/cstring.h"
#include "base/json.h"
#include "render/html/report.h"

enum {
    LONGEST_VALUE = 2000
};

static void add_pair(struct output *data, struct arena *arena, const char *name, const char *value) {
    json_begin_array(data, NULL);
    json_string(data, NULL, words_shortened(arena, name, LONGEST_VALUE));
    json_string(data, NULL, words_shortened(arena, value ? value : "unknown", LONGEST_VALUE));
    json_end_array(data);
}

static void add_facts(struct output *data, struct vm *vm, const struct vm_facts *facts) {
    struct arena *arena = &vm->arena;
    json_begin_array(data, "facts");
    add_pair(data, arena, "Version", vm_jdk_version(vm));
    add_pair(data, arena, "Build", vm->build);
    add_pair(data, arena, "Library", vm->libjvm->path);
    add_pair(data, arena, "CPU", vm->target->arch->name);
    add_pair(data, arena, "Collector", vm->collector->name);
    add_pair(data, arena, "Collections",
             facts->counts_collections ? arena_printf(arena, "%llu", (unsigned long long)facts->collections) : NULL);
    add_pair(data, arena, "Largest heap",
             facts->flags.count ? words_size(arena, vm_flag_number(vm, XX_MAX_HEAP_SIZE)) : NULL);
    VECTOR_EACH (space, &facts->spaces)
        add_pair(data, arena, arena_printf(arena, "Use of %s", space->name),
                 arena_printf(arena, "%s of %s committed", words_size(arena, space->used),
                              words_size(arena, space->committed)));
    json_end_array(data);
}

static void add_properties(struct output *data, struct arena *arena, const struct vm_facts *facts) {
    json_begin_array(data, "command_line");
    add_pair(data, arena, "Main", facts->command);
    VECTOR_EACH (argument, &facts->arguments)
        add_pair(data, arena, "JVM argument", *argument);
    json_end_array(data);
    json_begin_array(data, "properties");
    VECTOR_EACH (property, &facts->properties)
        add_pair(data, arena, property->name, property->value);
    json_end_array(data);
}

void report_add_vm(struct output *data, struct vm *vm, const struct vm_facts *facts, bool shows_properties) {
    struct arena *arena = &vm->arena;
    const char *main = facts->command ? arena_copy_text(arena, facts->command, strcspn(facts->command, " ")) : "";
    json_string(data, "main", words_shortened(arena, path_last_part(main), LONGEST_SHOWN_NAME));
    add_facts(data, vm, facts);
    json_begin_array(data, "flags");
    if (!facts->flags.count)
        add_pair(data, arena, "All flags", NULL);
    VECTOR_EACH (setting, &facts->flags) {
        bool is_hidden = setting->value.form == FLAG_TEXT && !shows_properties;
        if (!string_equals(setting->flag->origin, "default"))
            add_pair(data, arena, setting->flag->name,
                     arena_printf(arena, "%s (%s)", is_hidden ? "left out" : flag_text(arena, setting->value),
                                  setting->flag->origin));
    }
    json_end_array(data);
    if (shows_properties)
        add_properties(data, arena, facts);
}
