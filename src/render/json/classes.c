#include "render/classes.h"
#include "base/cstring.h"
#include "base/output/json.h"
#include "render/json/target.h"

static void print_file(struct output *output, const struct extracted_class *class) {
    json_string(output, "file", class->path);
    json_string(output, "failure", class->file.failure);
    json_boolean(output, "computed_stack_maps", class->file.has_computed_stack_maps);
    json_begin_array(output, "lost");
    for (size_t i = 0; i < CLASS_LOSS_KINDS; i++) {
        if (class->file.losses & class_losses[i].loss)
            json_string(output, NULL, class_losses[i].name);
    }
    json_end_array(output);
}

void classes_print_json(struct output *output, const struct jvm_facts *jvm, const struct class_list *list,
                        bool only_loaders, const struct extracted_class *extracted) {
    json_begin_document(output, "jloupe.classes");
    json_target(output, jvm);
    json_begin_array(output, "loaders");
    VECTOR_EACH (loader, &list->loaders) {
        json_begin_object(output, NULL);
        json_integer(output, "id", (*loader)->number);
        json_address(output, "address", (*loader)->object);
        json_string(output, "class", (*loader)->class_name);
        json_string(output, "name", (*loader)->name);
        json_optional_integer(output, "parent", (*loader)->parent ? (*loader)->parent->number : 0, (*loader)->parent);
        json_unsigned(output, "class_count", (*loader)->class_count);
        json_string(output, "application", (*loader)->application);
        json_string(output, "state", loader_state_name((*loader)->state));
        json_string(output, "example", (*loader)->example ? (*loader)->example->name : NULL);
        json_string(output, "source", (*loader)->source);
        json_optional_integer(output, "twin", (*loader)->twin ? (*loader)->twin->number : 0, (*loader)->twin);
        json_end_object(output);
    }
    json_end_array(output);
    json_begin_array(output, "classes");
    for (size_t i = 0, count = only_loaders ? 0 : list->classes.count; i < count; i++) {
        const struct loaded_class *class = &list->classes.items[i];
        json_begin_object(output, NULL);
        json_string(output, "name", class->klass->name);
        json_address(output, "address", class->klass->address);
        json_integer(output, "loader", class->loader->number);
        json_string(output, "super", class->klass->super && !class->is_interface ? class->klass->super->name : NULL);
        json_string(output, "module", class->klass->module);
        json_string(output, "source", class->source);
        json_string(output, "state", class->state);
        if (string_equals(class->state, CLASS_STATE_UNKNOWN))
            json_string(output, "interface", NULL);
        else
            json_boolean(output, "interface", class->is_interface);
        json_boolean(output, "hidden", class->is_hidden);
        if (extracted)
            print_file(output, &extracted[i]);
        json_end_object(output);
        output_flush_if_full(output);
    }
    json_end_array(output);
    json_end_document(output, jvm->warnings);
}
