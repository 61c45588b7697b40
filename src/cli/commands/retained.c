#include "analysis/heap/retained.h"

#include "base/cstring.h"
#include "base/json.h"
#include "evidence/heap.h"
#include "render/json/objects.h"

#include <inttypes.h>

enum {
    DEFAULT_LIMIT = 10,
    DEFAULT_DEPTH = 4,
    DEEPEST = 1000,
    SIZE_COLUMN = 10
};

struct printer {
    struct output *output;
    const struct retained *retained;
    const struct roots *roots;
    const char *section; /* NULL for all. */
};

static bool shows(const struct printer *printer, const char *section) {
    return !printer->section || string_equals(printer->section, section);
}

static void print_heading(struct printer *printer, const char *count, const char *subject) {
    output_style(printer->output, STYLE_HEADING);
    buffer_printf(&printer->output->text, "%*s   Share %11s  %s", SIZE_COLUMN, "Retained", count, subject);
    output_style(printer->output, STYLE_PLAIN);
    buffer_add_char(&printer->output->text, '\n');
}

static void print_numbers(struct printer *printer, uint64_t bytes, uint64_t count) {
    struct output size = {0};
    output_size(&size, bytes);
    buffer_printf(&printer->output->text, "%*s  %5.1f%% %11" PRIu64 "  ", SIZE_COLUMN, buffer_string(&size.text),
                  100.0 * (double)bytes / (double)MAX_OF(printer->retained->bytes, 1), count);
    buffer_free(&size.text);
}

static void print_holding(struct printer *printer, const char *subject, struct holding holding) {
    struct buffer *text = &printer->output->text;
    if (holding.root) {
        buffer_printf(text, ", %s", subject);
        add_holding(text, printer->roots, holding.root, holding.is_direct);
    }
    buffer_add_char(text, '\n');
    output_flush_if_full(printer->output);
}

static void print_objects(struct printer *printer) {
    struct buffer *text = &printer->output->text;
    print_heading(printer, "Objects", "Object");
    VECTOR_EACH (object, &printer->retained->largest) {
        print_numbers(printer, object->bytes, object->objects);
        if (object->depth) {
            buffer_printf(text, "%*s", 2 * (int)object->depth, "");
            add_edge(text, &object->facts);
            buffer_add_char(text, ' ');
        }
        add_object(text, &object->facts);
        print_holding(printer, "", object->depth ? (struct holding){0} : object->holding);
    }
    buffer_add_char(text, '\n');
}

static void print_text(struct printer *printer) {
    struct buffer *text = &printer->output->text;
    if (shows(printer, "object"))
        print_objects(printer);
    if (shows(printer, "class")) {
        print_heading(printer, "Instances", "Class");
        VECTOR_EACH (entry, &printer->retained->classes) {
            print_numbers(printer, entry->bytes, entry->instances);
            add_class_name(text, entry->shape->klass->name, -1);
            print_holding(printer, entry->instances > 1 ? "the largest " : "", entry->holding);
        }
        buffer_add_char(text, '\n');
    }
    if (shows(printer, "loader")) {
        print_heading(printer, "Objects", "Class loader");
        VECTOR_EACH (entry, &printer->retained->loaders) {
            print_numbers(printer, entry->bytes, entry->objects);
            if (entry->facts.address)
                add_object(text, &entry->facts);
            else
                buffer_add_string(text, "the boot loader");
            print_holding(printer, "", entry->holding);
        }
        buffer_add_char(text, '\n');
    }
    print_numbers(printer, printer->retained->bytes, printer->retained->objects);
    buffer_add_string(text, "Strongly reachable in all\n");
}

static void end_json_entry(struct printer *printer, uint64_t bytes, struct holding holding) {
    json_unsigned(printer->output, "retained_bytes", bytes);
    json_root(printer->output, printer->roots, holding.root);
    json_boolean(printer->output, "held_directly", holding.is_direct);
    json_end_object(printer->output);
    output_flush_if_full(printer->output);
}

static void print_json(struct printer *printer, struct vm *vm) {
    struct output *output = printer->output;
    const struct retained *retained = printer->retained;
    json_begin_document(output, "jloupe.retained");
    json_target(output, vm);
    json_unsigned(output, "reachable_bytes", retained->bytes);
    json_unsigned(output, "reachable_objects", retained->objects);
    json_begin_array(output, "objects");
    for (size_t i = 0; i < retained->largest.count && shows(printer, "object"); i++) {
        const struct retained_object *object = &retained->largest.items[i];
        json_begin_object(output, NULL);
        json_unsigned(output, "depth", object->depth);
        json_object_facts(output, &object->facts);
        json_unsigned(output, "retained_objects", object->objects);
        end_json_entry(printer, object->bytes, object->holding);
    }
    json_end_array(output);
    json_begin_array(output, "classes");
    for (size_t i = 0; i < retained->classes.count && shows(printer, "class"); i++) {
        const struct retained_class *entry = &retained->classes.items[i];
        json_begin_object(output, NULL);
        json_string(output, "class", entry->shape->klass->name);
        json_unsigned(output, "instances", entry->instances);
        json_unsigned(output, "own_bytes", entry->own_bytes);
        end_json_entry(printer, entry->bytes, entry->holding);
    }
    json_end_array(output);
    json_begin_array(output, "loaders");
    for (size_t i = 0; i < retained->loaders.count && shows(printer, "loader"); i++) {
        const struct retained_loader *entry = &retained->loaders.items[i];
        json_begin_object(output, NULL);
        json_address(output, "address", entry->facts.address);
        json_string(output, "class", entry->facts.shape ? entry->facts.shape->klass->name : NULL);
        json_unsigned(output, "retained_objects", entry->objects);
        end_json_entry(printer, entry->bytes, entry->holding);
    }
    json_end_array(output);
    json_end_document(output, vm->warnings);
}

static struct error *run(struct invocation *invocation) {
    size_t limit = DEFAULT_LIMIT, depth = DEFAULT_DEPTH;
    TRY(option_number(invocation, "limit", 1, &limit));
    TRY(option_number(invocation, "depth", 0, &depth));
    struct retained retained;
    struct printer printer = {
        .output = &invocation->output, .retained = &retained, .section = option_value(invocation, "by")};
    if (!shows(&printer, "object") && !shows(&printer, "class") && !shows(&printer, "loader"))
        return error_new(ERROR_USAGE, "--by takes object, class or loader, not \"%s\"", printer.section);
    struct heap_target target;
    TRY(open_heap(invocation, invocation->operands[0], &target));
    struct census census;
    census_open(&census, target.heap, true, (struct root_options){.skip_untracked = true});
    printer.roots = census_roots(&census);
    struct error *error =
        retained_build(target.heap, printer.roots,
                       (struct retained_limits){.entries = limit, .depth = MIN_OF(depth, DEEPEST)}, &retained);
    census_warn(&census);
    error = error_first(vm_check(target.vm), error);
    if (!error && option_value(invocation, "json"))
        print_json(&printer, target.vm);
    else if (!error)
        print_text(&printer);
    retained_free(&retained);
    census_close(&census);
    close_heap(&target);
    return error;
}

const struct command retained_command = {
    .name = "retained",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Show what holds the memory, and from which root",
    .examples = "  jloupe retained 4242\n"
                "  jloupe retained --by class --limit 30 core.4242\n",
    .options =
        {
            {"by", "KIND", "show only the list by object, class or loader", 0},
            {"limit", "N", "entries in each list; 10 by default", 'n'},
            {"depth", "N", "levels of the dominator tree under each object; 4 by default", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
