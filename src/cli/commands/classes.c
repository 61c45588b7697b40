#include "base/cstring.h"
#include "base/json.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/text.h"
#include "evidence/evidence.h"
#include "formats/class_folder.h"

#include <inttypes.h>

static const uint64_t MOST_EXTRACTED_BYTES = UINT64_C(2) << 30;

static const struct {
    enum class_loss loss;
    const char *name, *explanation;
} losses[] = {
    {LOST_STACK_MAPS, "stack_maps",
     "a method lacks its stack map, which the JVM did not keep and jloupe cannot work out; a JVM runs such a file only "
     "with -Xverify:none"},
    {LOST_PATCHED_CONSTANTS, "patched_constants",
     "strings stand where the JVM was handed live objects as constants; such a file can be read but not run"},
    {LOST_NESTS, "nests",
     "nests, records and permitted subclasses are missing, as this JVM's layout of them is unknown"},
};

static void print_loader(struct output *output, const struct class_loader *loader) {
    struct buffer *text = &output->text;
    output_style(output, STYLE_HEADING);
    buffer_printf(text, "Loader %u: ", loader->number);
    text_add_escaped(text, loader->class_name ? loader->class_name : "bootstrap");
    if (loader->name) {
        buffer_add_string(text, " \"");
        text_add_escaped(text, loader->name);
        buffer_add_char(text, '"');
    }
    output_style(output, STYLE_PLAIN);
    if (loader->object)
        buffer_printf(text, " <0x%016" PRIx64 ">", loader->object);
    if (loader->parent)
        buffer_printf(text, ", parent %u", loader->parent->number);
    buffer_printf(text, ", %zu %s\n", loader->class_count, loader->class_count == 1 ? "class" : "classes");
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

static void print_list(struct invocation *invocation, const struct class_list *list) {
    bool only_loaders = option_value(invocation, "loaders"), is_filtered = option_value(invocation, "match");
    size_t next = 0, total = 0;
    VECTOR_EACH (loader, &list->loaders) {
        size_t first = next;
        while (next < list->classes.count && list->classes.items[next].loader == *loader)
            next++;
        total += (*loader)->class_count;
        if (next > first || !is_filtered)
            print_loader(&invocation->output, *loader);
        for (size_t i = first; i < next && !only_loaders; i++)
            print_class(&invocation->output, &list->classes.items[i]);
    }
    if (is_filtered)
        buffer_printf(&invocation->output.text, "Matched: %zu of ", list->classes.count);
    buffer_printf(&invocation->output.text, "%zu classes in %zu loaders\n", total, list->loaders.count);
}

static void print_json_file(struct output *output, const struct extracted_class *class) {
    json_string(output, "file", class->path);
    json_string(output, "failure", class->file.failure);
    json_boolean(output, "computed_stack_maps", class->file.has_computed_stack_maps);
    json_begin_array(output, "lost");
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        if (class->file.losses & losses[i].loss)
            json_string(output, NULL, losses[i].name);
    }
    json_end_array(output);
}

static void print_json(struct invocation *invocation, struct vm *vm, const struct class_list *list,
                       const struct extracted_class *extracted) {
    struct output *output = &invocation->output;
    json_begin_document(output, "jloupe.classes");
    json_target(output, vm);
    json_begin_array(output, "loaders");
    VECTOR_EACH (loader, &list->loaders) {
        json_begin_object(output, NULL);
        json_integer(output, "id", (*loader)->number);
        json_address(output, "address", (*loader)->object);
        json_string(output, "class", (*loader)->class_name);
        json_string(output, "name", (*loader)->name);
        json_optional_integer(output, "parent", (*loader)->parent ? (*loader)->parent->number : 0, (*loader)->parent);
        json_unsigned(output, "class_count", (*loader)->class_count);
        json_end_object(output);
    }
    json_end_array(output);
    json_begin_array(output, "classes");
    for (size_t i = 0, count = option_value(invocation, "loaders") ? 0 : list->classes.count; i < count; i++) {
        const struct loaded_class *class = &list->classes.items[i];
        json_begin_object(output, NULL);
        json_string(output, "name", class->klass->name);
        json_address(output, "address", class->klass->address);
        json_integer(output, "loader", class->loader->number);
        json_string(output, "super", class->klass->super && !class->is_interface ? class->klass->super->name : NULL);
        json_string(output, "module", class->klass->module);
        json_string(output, "source", class->source);
        json_string(output, "state", class->state);
        json_boolean(output, "interface", class->is_interface);
        json_boolean(output, "hidden", class->is_hidden);
        if (extracted)
            print_json_file(output, &extracted[i]);
        json_end_object(output);
        output_flush_if_full(output);
    }
    json_end_array(output);
    json_end_document(output, vm->warnings);
}

static struct error *rebuild_classes(struct vm *vm, const struct class_list *list, struct extracted_class *out) {
    uint64_t bytes = 0;
    struct hierarchy hierarchy = {0};
    class_list_read_hierarchy(vm, &hierarchy);
    progress_begin("Rebuilding classes", list->classes.count);
    for (size_t i = 0; i < list->classes.count && bytes <= MOST_EXTRACTED_BYTES; i++) {
        out[i].loaded = &list->classes.items[i];
        out[i].file = class_file_rebuild(vm, out[i].loaded->klass->address, &hierarchy);
        bytes += out[i].file.bytes.length;
        progress_advance(1);
    }
    progress_end();
    hierarchy_free(&hierarchy);
    return bytes > MOST_EXTRACTED_BYTES
               ? error_new(ERROR_FAILED, "the classes take more than 2 GiB; extract fewer at a time")
               : NULL;
}

static void warn_of_losses(struct vm *vm, const struct extracted_class *classes, size_t count) {
    enum {
        MOST_NAMED_FAILURES = 10
    };
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        if (classes[i].file.failure && ++failed <= MOST_NAMED_FAILURES)
            warn_partial(vm->warnings, "%s is not extracted: %s", classes[i].loaded->klass->name,
                         classes[i].file.failure);
    }
    if (failed > MOST_NAMED_FAILURES)
        warn_partial(vm->warnings, "%zu more are not extracted; --json lists them", failed - MOST_NAMED_FAILURES);
    for (size_t kind = 0; kind < COUNT_OF(losses); kind++) {
        size_t affected = 0, example = 0;
        for (size_t i = 0; i < count; i++) {
            if (classes[i].path && classes[i].file.losses & losses[kind].loss && !affected++)
                example = i;
        }
        if (affected)
            warn_partial(vm->warnings, "in %s%s, %s", classes[example].loaded->klass->name,
                         affected > 1 ? arena_printf(&vm->arena, " and %zu more (--json lists them)", affected - 1)
                                      : "",
                         losses[kind].explanation);
    }
}

static void print_paths(struct output *output, const struct extracted_class *classes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (classes[i].path) {
            text_add_escaped(&output->text, classes[i].path);
            buffer_add_char(&output->text, '\n');
        }
    }
}

/* The JVM is paused, and runs again before any file is written. */
static struct error *extract(struct invocation *invocation, struct vm *vm, const struct class_list *list) {
    size_t count = list->classes.count;
    if (!count && list->is_partial)
        return error_new(ERROR_NOT_FOUND,
                         "no class that can be read matches \"%s\"; it may be among those that are missing",
                         option_value(invocation, "extract"));
    if (!count)
        return error_new(ERROR_NOT_FOUND,
                         "no loaded class matches \"%s\"; give a whole name with dots, such as 'com.shop.Cart' or "
                         "'*.Cart*', and see `jloupe classes` for what is loaded",
                         option_value(invocation, "extract"));
    struct extracted_class *classes = memory_allocate(count, sizeof *classes);
    struct error *error = rebuild_classes(vm, list, classes);
    error = error_first(vm_resume(vm), error);
    if (!error)
        error = class_folder_write(option_value(invocation, "output"), option_value(invocation, "force"), classes,
                                   count, &vm->arena);
    if (!error) {
        warn_of_losses(vm, classes, count);
        if (option_value(invocation, "json"))
            print_json(invocation, vm, list, classes);
        else
            print_paths(&invocation->output, classes, count);
    }
    for (size_t i = 0; i < count; i++)
        buffer_free(&classes[i].file.bytes);
    free(classes);
    return error;
}

static struct error *show(struct invocation *invocation, struct vm *vm) {
    const char *extracted = option_value(invocation, "extract");
    if (extracted)
        TRY(class_files_check(vm));
    TRY(vm_pause(vm));
    struct class_list list;
    class_list_read(vm, extracted ? extracted : option_value(invocation, "match"), &list);
    struct error *error = extracted ? extract(invocation, vm, &list) : NULL;
    error = error_first(vm_resume(vm), error);
    if (!error && !extracted && option_value(invocation, "json"))
        print_json(invocation, vm, &list, NULL);
    else if (!error && !extracted)
        print_list(invocation, &list);
    class_list_free(&list);
    return error;
}

static struct error *run(struct invocation *invocation) {
    bool extracts = option_value(invocation, "extract");
    if (extracts && !option_value(invocation, "output"))
        return error_new(ERROR_USAGE, "--extract needs -o DIR");
    if (extracts && (option_value(invocation, "match") || option_value(invocation, "loaders")))
        return error_new(ERROR_USAGE, "--extract cannot go with --match or --loaders");
    if (!extracts && (option_value(invocation, "output") || option_value(invocation, "force")))
        return error_new(ERROR_USAGE, "-o and --force need --extract PATTERN");
    struct vm *vm;
    TRY(open_vm(invocation, invocation->operands[0], &vm));
    struct error *error = show(invocation, vm);
    close_vm(vm);
    return error;
}

const struct command classes_command = {
    .name = "classes",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "List the loaded classes and their loaders, or rebuild their class files",
    .examples = "  jloupe classes 4242 --match '*.Logger'\n"
                "  jloupe classes core.4242 --extract 'com.shop.*' -o classes\n",
    .options = {{"match", "PATTERN", "list only the classes whose names match; * stands for anything", 0},
                {"loaders", NULL, "list only the loaders", 0},
                {"extract", "PATTERN", "rebuild the class files of the classes whose names match", 0},
                {"output", "DIR", "where to write them", 'o'},
                FORCE_OPTION,
                JSON_OPTION,
                SYSROOT_OPTION},
    .run = run,
};
