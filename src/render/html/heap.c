/* What holds the memory, and the classes that it is made of. */
#include "analysis/wording.h"
#include "base/output/json.h"
#include "render/html/parts.h"
#include "render/suspects.h"

static void add_phrase(struct output *data, const char *key, struct buffer *phrase) {
    json_string(data, key, phrase->length ? buffer_string(phrase) : NULL);
    phrase->length = 0;
}

static void add_part(struct output *data, const struct retained_part *part, const struct roots *roots,
                     const char *value) {
    const struct object_facts *facts = &part->facts;
    const struct shape *shape = facts->mirrored && part->instances == 1 ? facts->mirrored : facts->shape;
    struct buffer phrase = {0};
    json_begin_object(data, NULL);
    json_unsigned(data, "parent", part->parent);
    buffer_add_string(&phrase, shape != facts->shape ? "class " : "");
    add_class_name(&phrase, shape ? shape->klass->name : "?", part->instances == 1 ? (int64_t)facts->length : -1);
    add_phrase(data, "name", &phrase);
    json_unsigned(data, "instances", part->instances);
    json_unsigned(data, "namesakes", part->namesakes);
    json_unsigned(data, "bytes", part->bytes);
    json_unsigned(data, "objects", part->objects);
    json_address(data, "address", facts->address);
    if (!part->parent && part->holding.root)
        add_holding(&phrase, roots, part->holding.root, part->holding.is_direct);
    else if (facts->has_edge)
        add_edge(&phrase, facts);
    add_phrase(data, "via", &phrase);
    json_string(data, "value", value);
    json_end_object(data);
    buffer_free(&phrase);
}

void report_add_heap(struct output *data, const struct report *report) {
    const struct retained *retained = report->retained;
    if (!retained) {
        json_raw(data, "heap", "null");
        return;
    }
    struct buffer name = {0};
    json_begin_object(data, "heap");
    json_unsigned(data, "bytes", retained->bytes);
    json_unsigned(data, "objects", retained->objects);
    heap_findings_add_json(data, &report->memory->heap);
    json_begin_array(data, "parts");
    VECTOR_EACH (part, &retained->parts)
        add_part(data, part, report->roots, report->values ? report->values[part - retained->parts.items] : NULL);
    json_end_array(data);
    json_begin_array(data, "classes");
    VECTOR_EACH (entry, &retained->classes) {
        json_begin_array(data, NULL);
        add_class_name(&name, entry->shape->klass->name, -1);
        add_phrase(data, NULL, &name);
        json_unsigned(data, NULL, entry->instances);
        json_unsigned(data, NULL, entry->own_bytes);
        json_unsigned(data, NULL, entry->bytes);
        json_unsigned(data, NULL, entry->namesakes);
        json_end_array(data);
    }
    json_end_array(data);
    json_end_object(data);
    buffer_free(&name);
}
