#include "analysis/heap/holders.h"
#include "analysis/wording.h"
#include "render/heap.h"

#include <inttypes.h>

enum {
    SIZE_COLUMN = 10
};

static void print_heading(struct output *output, const char *count, const char *subject) {
    output_style(output, STYLE_HEADING);
    buffer_printf(&output->text, "%*s   Share %11s  %s", SIZE_COLUMN, "Retained", count, subject);
    output_style(output, STYLE_PLAIN);
    buffer_add_char(&output->text, '\n');
}

static void print_numbers(struct output *output, const struct retained_view *view, uint64_t bytes, uint64_t count) {
    struct output size = {0};
    output_size(&size, bytes);
    buffer_printf(&output->text, "%*s  %5.1f%% %11" PRIu64 "  ", SIZE_COLUMN, buffer_string(&size.text),
                  100.0 * (double)bytes / (double)MAX_OF(view->retained->bytes, 1), count);
    buffer_free(&size.text);
}

static void print_holding(struct output *output, const struct retained_view *view, const char *subject,
                          struct holding holding) {
    struct buffer *text = &output->text;
    if (holding.root) {
        buffer_printf(text, ", %s", subject);
        add_holding(text, view->roots, holding.root, holding.is_direct);
    }
    buffer_add_char(text, '\n');
    output_flush_if_full(output);
}

static void print_contents(struct output *output, const struct retained_view *view,
                           const struct retained_object *object) {
    const struct retained_contents *contents = &object->contents;
    print_numbers(output, view, contents->bytes, contents->instances);
    buffer_printf(&output->text, "%*sin all, %" PRIu64 TIMES, 2 * (int)object->depth + 2, "", contents->instances);
    for (size_t i = 0; i < COUNT_OF(contents->classes) && contents->classes[i]; i++) {
        buffer_add_string(&output->text, i ? ARROW : "");
        add_class_name(&output->text, contents->classes[i]->klass->name, -1);
    }
    buffer_add_char(&output->text, '\n');
}

static void print_objects(struct output *output, const struct retained_view *view) {
    struct buffer *text = &output->text;
    print_heading(output, "Objects", "Object");
    VECTOR_EACH (object, &view->retained->largest) {
        print_numbers(output, view, object->bytes, object->objects);
        if (object->depth) {
            buffer_printf(text, "%*s", 2 * (int)object->depth, "");
            add_edge(text, &object->facts);
            buffer_add_char(text, ' ');
        }
        add_object(text, &object->facts);
        print_holding(output, view, "", object->depth ? (struct holding){0} : object->holding);
        if (object->contents.classes[0])
            print_contents(output, view, object);
    }
    buffer_add_char(text, '\n');
}

void retained_print_text(struct output *output, const struct retained_view *view) {
    struct buffer *text = &output->text;
    if (view->shows_objects)
        print_objects(output, view);
    if (view->shows_classes) {
        print_heading(output, "Instances", "Class");
        VECTOR_EACH (entry, &view->retained->classes) {
            print_numbers(output, view, entry->bytes, entry->instances);
            add_class_name(text, entry->shape->klass->name, -1);
            print_holding(output, view, entry->instances > 1 ? "the largest " : "", entry->holding);
        }
        buffer_add_char(text, '\n');
    }
    if (view->shows_loaders) {
        print_heading(output, "Objects", "Class loader");
        VECTOR_EACH (entry, &view->retained->loaders) {
            print_numbers(output, view, entry->bytes, entry->objects);
            if (entry->facts.address)
                add_object(text, &entry->facts);
            else
                buffer_add_string(text, "the boot loader");
            print_holding(output, view, "", entry->holding);
        }
        buffer_add_char(text, '\n');
    }
    print_numbers(output, view, view->retained->bytes, view->retained->objects);
    buffer_add_string(text, "Strongly reachable in all\n");
}
