#include "base/output/json.h"
#include "render/heap.h"
#include "render/json/objects.h"
#include "render/json/target.h"

static void end_entry(struct output *output, const struct retained_view *view, uint64_t bytes, struct holding holding) {
    json_unsigned(output, "retained_bytes", bytes);
    json_root(output, view->roots, holding.root);
    json_boolean(output, "held_directly", holding.is_direct);
    json_end_object(output);
    output_flush_if_full(output);
}

static void add_contents(struct output *output, const struct retained_contents *contents) {
    if (!contents->classes[0]) {
        json_raw(output, "contents", "null");
        return;
    }
    json_begin_object(output, "contents");
    json_begin_array(output, "classes");
    for (size_t i = 0; i < COUNT_OF(contents->classes) && contents->classes[i]; i++)
        json_string(output, NULL, contents->classes[i]->klass->name);
    json_end_array(output);
    json_unsigned(output, "instances", contents->instances);
    json_unsigned(output, "retained_bytes", contents->bytes);
    json_end_object(output);
}

void retained_print_json(struct output *output, const struct jvm_facts *jvm, const struct retained_view *view) {
    const struct retained *retained = view->retained;
    json_begin_document(output, "jloupe.retained");
    json_target(output, jvm);
    json_unsigned(output, "reachable_bytes", retained->bytes);
    json_unsigned(output, "reachable_objects", retained->objects);
    json_begin_array(output, "objects");
    for (size_t i = 0; i < retained->largest.count && view->shows_objects; i++) {
        const struct retained_object *object = &retained->largest.items[i];
        json_begin_object(output, NULL);
        json_unsigned(output, "depth", object->depth);
        json_object_facts(output, &object->facts);
        json_unsigned(output, "retained_objects", object->objects);
        add_contents(output, &object->contents);
        end_entry(output, view, object->bytes, object->holding);
    }
    json_end_array(output);
    json_begin_array(output, "classes");
    for (size_t i = 0; i < retained->classes.count && view->shows_classes; i++) {
        const struct retained_class *entry = &retained->classes.items[i];
        json_begin_object(output, NULL);
        json_string(output, "class", entry->shape->klass->name);
        json_unsigned(output, "instances", entry->instances);
        json_unsigned(output, "own_bytes", entry->own_bytes);
        end_entry(output, view, entry->bytes, entry->holding);
    }
    json_end_array(output);
    json_begin_array(output, "loaders");
    for (size_t i = 0; i < retained->loaders.count && view->shows_loaders; i++) {
        const struct retained_loader *entry = &retained->loaders.items[i];
        json_begin_object(output, NULL);
        json_address(output, "address", entry->facts.address);
        json_string(output, "class", entry->facts.shape ? entry->facts.shape->klass->name : NULL);
        json_unsigned(output, "retained_objects", entry->objects);
        end_entry(output, view, entry->bytes, entry->holding);
    }
    json_end_array(output);
    json_end_document(output, jvm->warnings);
}
