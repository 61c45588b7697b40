#include "render/classes.h"
#include "base/text.h"

#include <inttypes.h>

static void print_example(struct buffer *text, const struct class_loader *loader) {
    buffer_add_string(text, loader->class_count > 1 ? " such as " : ": ");
    text_add_escaped(text, loader->example->name);
    if (loader->source) {
        buffer_add_string(text, " from ");
        text_add_escaped(text, loader->source);
    }
    if (loader->twin)
        buffer_printf(text, ", as in loader %u", loader->twin->number);
}

static void print_loader(struct output *output, const struct class_loader *loader, bool shows_example) {
    struct buffer *text = &output->text;
    output_style(output, STYLE_HEADING);
    buffer_printf(text, "Loader %u: ", loader->number);
    text_add_escaped(text, loader->class_name ? loader->class_name : "bootstrap");
    if (loader->name) {
        buffer_add_string(text, " \"");
        text_add_escaped(text, loader->name);
        buffer_add_char(text, '"');
    }
    if (loader->application) {
        buffer_add_string(text, " of application \"");
        text_add_escaped(text, loader->application);
        buffer_add_char(text, '"');
    }
    if (loader_state_name(loader->state))
        buffer_printf(text, " (%s)", loader_state_name(loader->state));
    output_style(output, STYLE_PLAIN);
    if (loader->object)
        buffer_printf(text, " <0x%016" PRIx64 ">", loader->object);
    if (loader->parent)
        buffer_printf(text, ", parent %u", loader->parent->number);
    buffer_printf(text, ", %zu %s", loader->class_count, loader->class_count == 1 ? "class" : "classes");
    if (shows_example && loader->example)
        print_example(text, loader);
    buffer_add_char(text, '\n');
}

static void print_class(struct output *output, const struct loaded_class *class) {
    buffer_printf(&output->text, "  %-13s", class->state);
    text_add_escaped(&output->text, class->klass->name);
    if (class->source || class->klass->module) {
        buffer_add_string(&output->text, "  ");
        buffer_add_string(&output->text, class->source ? "" : "module ");
        text_add_escaped(&output->text, class->source ? class->source : class->klass->module);
    }
    buffer_add_char(&output->text, '\n');
    output_flush_if_full(output);
}

void classes_print_text(struct output *output, const struct class_list *list, bool only_loaders, bool is_filtered) {
    size_t next = 0, total = 0;
    VECTOR_EACH (loader, &list->loaders) {
        size_t first = next;
        while (next < list->classes.count && list->classes.items[next].loader == *loader)
            next++;
        total += (*loader)->class_count;
        if (next > first || !is_filtered)
            print_loader(output, *loader, only_loaders);

        for (size_t i = first; i < next && !only_loaders; i++)
            print_class(output, &list->classes.items[i]);
    }
    if (is_filtered)
        buffer_printf(&output->text, "Matched: %zu of ", list->classes.count);
    buffer_printf(&output->text, "%zu classes in %zu loaders\n", total, list->loaders.count);
}

void classes_print_paths(struct output *output, const struct extracted_class *classes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (classes[i].path) {
            text_add_escaped(&output->text, classes[i].path);
            buffer_add_char(&output->text, '\n');
        }
    }
}
