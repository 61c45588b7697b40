/* What holds the memory, and the classes that it is made of. */
#include "base/json.h"
#include "postmortem/expr_view.h"
#include "render/html/report.h"

static const struct expr_limits VALUE_LIMITS = {.depth = 1, .elements = 20, .characters = 100, .length = 400};

static void add_words(struct output *data, const char *key, struct buffer *words) {
    json_string(data, key, words->length ? buffer_string(words) : NULL);
    words->length = 0;
}

static void add_part(struct output *data, const struct retained_part *part, const struct roots *roots,
                     struct expr_host *view) {
    const struct object_facts *facts = &part->facts;
    const struct shape *shape = facts->mirrored && part->instances == 1 ? facts->mirrored : facts->shape;
    struct buffer words = {0};
    json_begin_object(data, NULL);
    json_unsigned(data, "parent", part->parent);
    buffer_add_string(&words, shape != facts->shape ? "class " : "");
    add_class_name(&words, shape ? shape->klass->name : "?", part->instances == 1 ? (int64_t)facts->length : -1);
    add_words(data, "name", &words);
    json_unsigned(data, "instances", part->instances);
    json_unsigned(data, "bytes", part->bytes);
    json_unsigned(data, "objects", part->objects);
    json_address(data, "address", facts->address);
    if (!part->parent && part->holding.root)
        add_holding(&words, roots, part->holding.root, part->holding.is_direct);
    else if (facts->has_edge)
        add_edge(&words, facts);
    add_words(data, "via", &words);
    if (view)
        expr_print(view, expr_view_value(view, (struct local_value){.type = 'L', .bits = facts->address}), VALUE_LIMITS,
                   &words);
    add_words(data, "value", &words);
    json_end_object(data);
    buffer_free(&words);
}

void report_add_heap(struct output *data, struct diagnosed *diagnosed, bool shows_values) {
    const struct retained *retained = &diagnosed->retained;
    if (!diagnosed->has_retained) {
        json_raw(data, "heap", "null");
        return;
    }
    struct expr_host *view = shows_values ? expr_view_open(diagnosed->heap.heap->vm) : NULL;
    struct buffer name = {0};
    json_begin_object(data, "heap");
    json_unsigned(data, "bytes", retained->bytes);
    json_unsigned(data, "objects", retained->objects);
    json_begin_array(data, "parts");
    VECTOR_EACH (part, &retained->parts)
        add_part(data, part, census_roots(&diagnosed->census), view);
    json_end_array(data);
    json_begin_array(data, "classes");
    VECTOR_EACH (entry, &retained->classes) {
        json_begin_array(data, NULL);
        add_class_name(&name, entry->shape->klass->name, -1);
        add_words(data, NULL, &name);
        json_unsigned(data, NULL, entry->instances);
        json_unsigned(data, NULL, entry->own_bytes);
        json_unsigned(data, NULL, entry->bytes);
        json_end_array(data);
    }
    json_end_array(data);
    json_end_object(data);
    buffer_free(&name);
    if (view)
        expr_view_close(view);
}
