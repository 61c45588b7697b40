#include "analysis/wording.h"
#include "base/cstring.h"
#include "base/json.h"
#include "base/text.h"
#include "evidence/evidence.h"
#include "hotspot/runtime/settings.h"

#include <inttypes.h>

static void print_heading(struct output *output, const char *title) {
    if (output->text.length)
        buffer_add_char(&output->text, '\n');
    output_style(output, STYLE_HEADING);
    buffer_add_string(&output->text, title);
    output_style(output, STYLE_PLAIN);
    buffer_add_char(&output->text, '\n');
}

static void print_fact(struct output *output, const char *label, const char *value) {
    buffer_printf(&output->text, "  %-26s", label);
    text_add_escaped(&output->text, value ? value : "unknown");
    buffer_add_char(&output->text, '\n');
}

/* An empty section would say that there are none. */
static void print_section(struct output *output, const char *title, bool is_known) {
    print_heading(output, title);
    if (!is_known)
        buffer_add_string(&output->text, "  unknown\n");
}

static void print_size(struct output *output, const char *label, uint64_t bytes) {
    buffer_printf(&output->text, "  %-26s", label);
    output_size(output, bytes);
    buffer_add_char(&output->text, '\n');
}

static void print_pair(struct output *output, const char *name, const char *value) {
    buffer_add_string(&output->text, "  ");
    text_add_escaped(&output->text, name);
    buffer_add_char(&output->text, '=');
    text_add_escaped(&output->text, value);
}

static void print_heap(struct output *output, struct vm *vm, const struct vm_facts *facts) {
    print_heading(output, "Heap");
    print_fact(output, "collector", vm->collector->name);
    if (!vm->salvage)
        print_size(output, "initial size", vm_flag_number(vm, XX_INITIAL_HEAP_SIZE));
    print_size(output, "maximum size", vm_flag_number(vm, XX_MAX_HEAP_SIZE));
    print_fact(output, "compressed oops", vm->oops.is_on ? "yes" : "no");
    print_fact(output, "compressed class pointers", vm->klasses.is_on ? "yes" : "no");
    print_fact(output, "compact object headers", vm->compact_klass_shift ? "yes" : "no");
    print_size(output, "object alignment", vm_flag_number(vm, XX_OBJECT_ALIGNMENT_IN_BYTES));
    print_fact(output, "collections",
               facts->counts_collections ? arena_printf(&vm->arena, "%" PRIu64, facts->collections) : NULL);
    VECTOR_EACH (space, &facts->spaces) {
        buffer_printf(&output->text, "  %-26s", space->name);
        output_size(output, space->used);
        buffer_add_string(&output->text, " used of ");
        output_size(output, space->committed);
        buffer_add_string(&output->text, " committed\n");
    }
}

static void print_text(struct output *output, struct vm *vm, const struct vm_facts *facts, bool shows_all_flags,
                       bool is_masked) {
    print_heading(output, "JVM");
    print_fact(output, "process", arena_printf(&vm->arena, "%d", vm->target->process_id));
    if (vm->target->inner_id != vm->target->process_id)
        print_fact(output, "in its container", arena_printf(&vm->arena, "%d", vm->target->inner_id));
    print_fact(output, "version", vm_jdk_version(vm));
    print_fact(output, "build", vm->build);
    print_fact(output, "library", vm->libjvm->path);
    print_heading(output, is_masked ? "Command line (--secrets shows what *** hides, here and below)" : "Command line");
    print_fact(output, "main", facts->command);
    VECTOR_EACH (argument, &facts->arguments)
        print_fact(output, argument == facts->arguments.items ? "JVM arguments" : "", *argument);
    if (!facts->arguments.count && vm->salvage)
        print_fact(output, "JVM arguments", NULL);
    print_heap(output, vm, facts);
    print_section(output,
                  shows_all_flags || !facts->flags.count ? "Flags" : "Flags that were set (--all-flags shows the rest)",
                  facts->flags.count);
    VECTOR_EACH (setting, &facts->flags) {
        if (!shows_all_flags && string_equals(setting->flag->origin, "default"))
            continue;
        print_pair(output, setting->flag->name, flag_text(&vm->arena, setting->value));
        buffer_printf(&output->text, " (%s)\n", setting->flag->origin);
    }
    print_section(output, "System properties", facts->properties.count);
    VECTOR_EACH (property, &facts->properties) {
        print_pair(output, property->name, property->value);
        buffer_add_char(&output->text, '\n');
    }
    print_section(output, "Performance counters", facts->counters.count || !vm->warnings->is_partial);
    VECTOR_EACH (counter, &facts->counters) {
        print_pair(output, counter->name,
                   counter->text ? counter->text : arena_printf(&vm->arena, "%" PRId64, counter->number));
        buffer_add_char(&output->text, '\n');
    }
}

static void print_json_heap(struct output *output, struct vm *vm, const struct vm_facts *facts) {
    json_begin_object(output, "heap");
    json_string(output, "collector", vm->collector->name);
    uint64_t initial = vm->salvage ? 0 : vm_flag_number(vm, XX_INITIAL_HEAP_SIZE);
    json_optional_integer(output, "initial_bytes", (int64_t)initial, initial);
    json_unsigned(output, "maximum_bytes", vm_flag_number(vm, XX_MAX_HEAP_SIZE));
    json_boolean(output, "compressed_oops", vm->oops.is_on);
    json_boolean(output, "compressed_class_pointers", vm->klasses.is_on);
    json_boolean(output, "compact_headers", vm->compact_klass_shift);
    json_unsigned(output, "object_alignment", vm_flag_number(vm, XX_OBJECT_ALIGNMENT_IN_BYTES));
    json_optional_integer(output, "collections", (int64_t)facts->collections, facts->counts_collections);
    json_begin_array(output, "spaces");
    VECTOR_EACH (space, &facts->spaces) {
        json_begin_object(output, NULL);
        json_string(output, "name", space->name);
        json_unsigned(output, "used_bytes", space->used);
        json_unsigned(output, "committed_bytes", space->committed);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_object(output);
}

static void print_json_flag(struct output *output, struct vm *vm, const struct flag_setting *setting) {
    json_begin_object(output, setting->flag->name);
    json_string(output, "type", setting->flag->type);
    if (setting->value.form == FLAG_TEXT)
        json_string(output, "value", setting->value.text);
    else if (setting->value.form == FLAG_REAL)
        json_real(output, "value", setting->value.real);
    else
        json_raw(output, "value", flag_text(&vm->arena, setting->value));
    json_string(output, "origin", setting->flag->origin);
    json_end_object(output);
}

static void print_json(struct output *output, struct vm *vm, const struct vm_facts *facts) {
    json_begin_document(output, "jloupe.info");
    json_target(output, vm);
    json_string(output, "build", vm->build);
    json_string(output, "library", vm->libjvm->path);
    json_string(output, "command", facts->command);
    json_begin_array(output, "jvm_arguments");
    VECTOR_EACH (argument, &facts->arguments)
        json_string(output, NULL, *argument);
    json_end_array(output);
    print_json_heap(output, vm, facts);
    json_begin_object(output, "flags");
    VECTOR_EACH (setting, &facts->flags)
        print_json_flag(output, vm, setting);
    json_end_object(output);
    json_begin_object(output, "properties");
    VECTOR_EACH (property, &facts->properties)
        json_string(output, property->name, property->value);
    json_end_object(output);
    json_begin_object(output, "counters");
    VECTOR_EACH (counter, &facts->counters) {
        if (counter->text)
            json_string(output, counter->name, counter->text);
        else
            json_integer(output, counter->name, counter->number);
    }
    json_end_object(output);
    json_end_document(output, vm->warnings);
}

static struct error *run(struct invocation *invocation) {
    struct vm *vm;
    TRY(open_vm(invocation, invocation->operands[0], &vm));
    struct error *error = vm_pause(vm);
    if (!error) {
        struct vm_facts facts;
        vm_facts_read(vm, &facts);
        error = vm_resume(vm);
        bool is_masked = !error && !option_value(invocation, "secrets") && vm_facts_mask_secrets(vm, &facts);
        if (!error && option_value(invocation, "json"))
            print_json(&invocation->output, vm, &facts);
        else if (!error)
            print_text(&invocation->output, vm, &facts, option_value(invocation, "all-flags"), is_masked);
        error = error ? error : check_printed(invocation, vm);
        vm_facts_free(&facts);
    }
    close_vm(vm);
    return error;
}

const struct command info_command = {
    .name = "info",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Show the version, command line, heap, flags, properties and counters",
    .examples = "  jloupe info 4242\n"
                "  jloupe info --json core.4242 | jq .flags.MaxHeapSize\n",
    .options = {{"all-flags", NULL, "list the flags that have their default value too", 0},
                {"secrets", NULL, "show passwords, tokens and keys, which are masked otherwise", 0},
                JSON_OPTION,
                SYSROOT_OPTION},
    .run = run,
};
