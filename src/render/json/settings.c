#include "render/settings.h"
#include "analysis/memory/collector_times.h"
#include "analysis/wording.h"
#include "base/output/json.h"
#include "render/json/target.h"

static void print_heap(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings) {
    json_begin_object(output, "heap");
    json_string(output, "collector", jvm->collector);
    uint64_t initial = settings->initial_heap_bytes;
    json_optional_integer(output, "initial_bytes", (int64_t)initial, initial);
    json_unsigned(output, "maximum_bytes", settings->maximum_heap_bytes);
    json_boolean(output, "compressed_oops", settings->has_compressed_oops);
    json_boolean(output, "compressed_class_pointers", settings->has_compressed_class_pointers);
    json_boolean(output, "compact_headers", settings->has_compact_headers);
    json_unsigned(output, "object_alignment", settings->object_alignment);
    json_optional_integer(output, "collections", (int64_t)settings->collections, settings->counts_collections);
    json_begin_array(output, "spaces");
    VECTOR_EACH (space, &settings->spaces) {
        json_begin_object(output, NULL);
        json_string(output, "name", space->name);
        json_unsigned(output, "used_bytes", space->used);
        json_unsigned(output, "committed_bytes", space->committed);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_object(output);
}

static void print_area(struct output *output, const char *key, struct area_use area) {
    json_begin_object(output, key);
    json_optional_integer(output, "used_bytes", (int64_t)area.used, area.is_known);
    json_optional_integer(output, "committed_bytes", (int64_t)area.committed, area.is_known);
    json_optional_integer(output, "limit_bytes", (int64_t)area.limit,
                          area.limit != LIMIT_NONE && area.limit != LIMIT_UNKNOWN);
    json_end_object(output);
}

static void print_collector_times(struct output *output, struct collector_times times) {
    if (!times.count) {
        json_raw(output, "collectors", "null");
        return;
    }
    json_begin_array(output, "collectors");
    for (size_t i = 0; i < times.count; i++) {
        json_begin_object(output, NULL);
        json_string(output, "name", times.collectors[i].name);
        json_unsigned(output, "runs", times.collectors[i].runs);
        json_real(output, "seconds", times.collectors[i].seconds);
        json_end_object(output);
    }
    json_end_array(output);
}

static void print_flag(struct output *output, const struct flag_setting *setting) {
    struct arena arena = {0};
    json_begin_object(output, setting->name);
    json_string(output, "type", setting->type);
    if (setting->value.form == FLAG_TEXT)
        json_string(output, "value", setting->value.text);
    else if (setting->value.form == FLAG_REAL)
        json_real(output, "value", setting->value.real);
    else
        json_raw(output, "value", flag_text(&arena, setting->value));
    json_string(output, "origin", setting->origin);
    json_end_object(output);
    arena_free(&arena);
}

void settings_print_json(struct output *output, const struct jvm_facts *jvm, const struct jvm_settings *settings,
                         const struct memory_use *use) {
    json_begin_document(output, "jloupe.info");
    json_target(output, jvm);
    json_string(output, "build", jvm->build);
    json_string(output, "library", jvm->library);
    json_string(output, "command", settings->command);
    json_begin_array(output, "jvm_arguments");
    VECTOR_EACH (argument, &settings->arguments)
        json_string(output, NULL, *argument);
    json_end_array(output);
    print_heap(output, jvm, settings);
    print_area(output, "metaspace", use->metaspace);
    print_area(output, "class_space", use->class_space);
    print_area(output, "code_cache", use->code_cache);
    print_area(output, "direct_buffers", use->direct);
    print_collector_times(output, collector_times_find(jvm, &settings->counters));
    json_begin_object(output, "flags");
    VECTOR_EACH (setting, &settings->flags)
        print_flag(output, setting);
    json_end_object(output);
    json_begin_object(output, "properties");
    VECTOR_EACH (property, &settings->properties)
        json_string(output, property->name, property->value);
    json_end_object(output);
    json_begin_object(output, "counters");
    VECTOR_EACH (counter, &settings->counters) {
        if (counter->text)
            json_string(output, counter->name, counter->text);
        else
            json_integer(output, counter->name, counter->number);
    }
    json_end_object(output);
    json_end_document(output, jvm->warnings);
}
