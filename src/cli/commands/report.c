#include "render/html/report.h"
#include "base/output/output_file.h"
#include "base/words.h"
#include "cli/diagnose.h"
#include "evidence/settings.h"
#include "postmortem/object_values.h"
#include "render/files.h"

enum {
    CLASSES = 1000,
    PARTS = 1000,
    RETAINER_DEPTH = 3
};

static void add_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct report *report) {
    diagnosed_read_heap(
        invocation, diagnosed,
        (struct heap_request){
            .wants_all = true,
            .retained = {.entries = CLASSES, .depth = RETAINER_DEPTH, .parts = PARTS, .merges_namesakes = true},
            .overview = {.finds_waste = true, .shows_values = option_value(invocation, "values")}});
    if (!diagnosed->has_retained)
        return;
    report->retained = &diagnosed->retained;
    report->memory = &diagnosed->overview;
    report->roots = heap_roots(diagnosed->heap);
    if (!option_value(invocation, "values"))
        return;
    word_list objects = {0};
    VECTOR_EACH (part, &diagnosed->retained.parts)
        VECTOR_PUSH(&objects, part->facts.address);
    report->values =
        object_values_read(diagnosed->heap->objects, objects.items, objects.count, &report->diagnosis->arena);
    VECTOR_FREE(&objects);
}

/* After the heap, so that a process that has been copied is not paused again. */
static void add_settings(struct invocation *invocation, struct evidence *evidence, struct jvm_settings *settings,
                         struct report *report) {
    struct settings_request request = {.secrets = option_value(invocation, "secrets")};
    request.properties = request.secrets || option_value(invocation, "properties");
    struct error *error = evidence_read_settings(evidence, request, settings);
    if (error && !evidence_jvm(evidence)->file_kind) /* No dump has them, so none is the poorer for it. */
        warn_partial(&invocation->warnings, "the JVM's settings were not read: %s", error->message);
    report->settings = settings;
    report->shows_properties = request.properties && !error;
    error_free(error);
}

static struct error *write_report(struct invocation *invocation, struct diagnosed *diagnosed,
                                  struct output_file *file) {
    const char *path = file->path;
    struct diagnosis *diagnosis = diagnosed->diagnosis;
    struct report report = {.diagnosis = diagnosis};
    struct jvm_settings settings;
    struct buffer page = {0};
    add_heap(invocation, diagnosed, &report);
    add_settings(invocation, diagnosed->evidence, &settings, &report);
    report_write(&report, &page);
    struct error *error = evidence_check(diagnosed->evidence);
    if (!error)
        error = output_file_write(file, page.data, page.length);
    if (!error)
        error = output_file_commit(file);
    struct report_summary summary = {page.length, diagnosis->seen.dump.threads.count, diagnosis->findings.count};
    if (!error && option_value(invocation, "json"))
        report_print_json(&invocation->output, diagnosis->jvm, path, &summary);
    else if (!error)
        report_print_text(&invocation->output, path, &summary);
    jvm_settings_free(&settings);
    buffer_free(&page);
    return error;
}

static struct error *run(struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path)
        return error_new(ERROR_USAGE, "report needs -o FILE");
    if (option_value(invocation, "values") && option_value(invocation, "no-heap"))
        return error_new(ERROR_USAGE, "--values shows objects of the heap, which --no-heap leaves out; choose one");
    for (int i = 1; i < invocation->operand_count; i++)
        TRY(output_file_spare(path, invocation->operands[i]));
    struct output_file file;
    TRY(output_file_open(&file, path, option_value(invocation, "force"), invocation->operands[0]));
    struct diagnosed diagnosed;
    struct error *error = diagnosed_open(invocation, &diagnosed);
    if (!error)
        error = write_report(invocation, &diagnosed, &file);
    diagnosed_close(&diagnosed);
    output_file_discard(&file);
    return error;
}

const struct command report_command = {
    .name = "report",
    .operands = "TARGET... -o FILE",
    .fewest_operands = 1,
    .most_operands = MOST_TARGETS,
    .targets = THREAD_TARGETS,
    .summary = "Write findings, stacks and memory as one web page",
    .examples = "  jloupe report 4242 -o report.html\n"
                "  jloupe report --properties --values core.4242 -o private.html\n",
    .options =
        {
            {"output", "FILE", "the page to write", 'o'},
            FORCE_OPTION,
            {"no-heap", NULL, "leave out the memory, which saves copying the process", 0},
            {"values", NULL, "show the fields of the objects that hold the memory, which can contain secrets", 0},
            {"properties", NULL, "show the system properties and the command line, with secrets masked", 0},
            {"secrets", NULL, "like --properties, but with nothing masked", 0},
            WAIT_OPTION,
            DUMP_OPTION,
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
