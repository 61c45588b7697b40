#include "render/html/report.h"
#include "analysis/phrases.h"
#include "analysis/waits/wait_picture.h"
#include "base/json.h"
#include "base/output_file.h"
#include "base/text.h"
#include "render/html/page.h"

enum {
    FINDINGS = 10,
    CLASSES = 1000,
    PARTS = 1000,
    RETAINER_DEPTH = 3,
    PAGE_BYTES_AIMED_AT = 4700000, /* The last group or name may go over. */
    LEAST_ROOM_FOR_STACKS = 500000
};

static void add_waits(struct output *data, struct diagnosis *diagnosis) {
    static const char *const kinds[] = {
        [PICTURE_THREADS] = "threads", [PICTURE_AWAITED] = "awaited", [PICTURE_ENDED_THREAD] = "ended"};
    struct wait_picture picture;
    wait_picture_build(&diagnosis->graph, &diagnosis->arena, &picture);
    json_begin_array(data, "waits");
    VECTOR_EACH (node, &picture.nodes) {
        json_begin_object(data, NULL);
        json_string(data, "kind", kinds[node->kind]);
        json_string(data, "label", node->label);
        json_string(data, "detail", node->detail);
        json_string(data, "relation", node->relation);
        json_integer(data, "parent", node->parent);
        json_integer(data, "cycle", node->cycle);
        json_boolean(data, "stuck", node->is_stuck);
        json_unsigned(data, "hidden", node->hidden);
        json_unsigned(data, "alike", node->alike);
        json_end_object(data);
    }
    json_end_array(data);
    json_unsigned(data, "waiting_left_out", picture.hidden);
    VECTOR_FREE(&picture.nodes);
}

/* From the copy where there is one, so that the process is not paused again. */
static void add_vm(struct invocation *invocation, struct output *data, struct diagnosed *diagnosed) {
    struct vm *vm = diagnosed->heap.vm ? diagnosed->heap.vm : diagnosed->vm;
    struct error *error = vm->target->is_live ? vm_pause(vm) : NULL;
    bool shows_properties = !error && (option_value(invocation, "properties") || option_value(invocation, "secrets"));
    struct vm_facts facts = {0};
    if (!error)
        vm_facts_read_settings(vm, &facts);
    if (shows_properties)
        vm_read_properties(vm, &facts.properties);
    error = error_first(error, vm_resume(vm));
    if (error) {
        warn_partial(vm->warnings, "the JVM's settings were not read: %s", error->message);
        vm_facts_free(&facts);
        facts = (struct vm_facts){0};
        shows_properties = false;
    }
    if (!option_value(invocation, "secrets"))
        vm_facts_mask_secrets(vm, &facts);
    report_add_vm(data, vm, &facts, shows_properties);
    vm_facts_free(&facts);
    error_free(error);
}

static void write_page(struct invocation *invocation, struct diagnosed *diagnosed, struct buffer *page) {
    struct output data = {0};
    json_begin_document(&data, "jloupe.report-page");
    json_string(&data, "jloupe", JLOUPE_VERSION);
    json_target(&data, diagnosed->vm);
    why_print_json(&data, &diagnosed->diagnosis, (struct why_view){.limit = FINDINGS});
    add_waits(&data, &diagnosed->diagnosis);
    report_add_heap(&data, diagnosed, option_value(invocation, "values"));
    add_vm(invocation, &data, diagnosed);
    size_t used = page_empty_size() + page_data_size(data.text.data, data.text.length);
    report_add_stacks(&data, &diagnosed->diagnosis,
                      MAX_OF(PAGE_BYTES_AIMED_AT - MIN_OF(used, PAGE_BYTES_AIMED_AT), LEAST_ROOM_FOR_STACKS));
    json_end_document(&data, &invocation->warnings);
    page_write(data.text.data, data.text.length, page);
    buffer_free(&data.text);
}

static void print_result(struct invocation *invocation, struct diagnosis *diagnosis, const char *path, size_t size) {
    struct output *output = &invocation->output;
    if (option_value(invocation, "json")) {
        json_begin_document(output, "jloupe.report");
        json_target(output, diagnosis->vm);
        json_string(output, "file", path);
        json_unsigned(output, "file_bytes", size);
        json_unsigned(output, "thread_count", diagnosis->dump.threads.count);
        json_unsigned(output, "finding_count", diagnosis->findings.count);
        json_end_document(output, &invocation->warnings);
        return;
    }
    struct arena *arena = &diagnosis->arena;
    text_add_escaped(&output->text, arena_printf(arena, "Wrote %s: %s and %s in %s.", path,
                                                 words_count(arena, diagnosis->findings.count, "finding"),
                                                 words_count(arena, diagnosis->dump.threads.count, "thread"),
                                                 words_size(arena, size)));
    buffer_add_char(&output->text, '\n');
}

static struct error *write_report(struct invocation *invocation, struct diagnosed *diagnosed,
                                  struct output_file *file) {
    const char *path = file->path;
    struct buffer page = {0};
    diagnosed_read_heap(invocation, diagnosed,
                        (struct retained_limits){.entries = CLASSES, .depth = RETAINER_DEPTH, .parts = PARTS});
    write_page(invocation, diagnosed, &page);
    struct error *error = vm_check(diagnosed->heap.vm ? diagnosed->heap.vm : diagnosed->vm);
    if (!error)
        error = output_file_write(file, page.data, page.length);
    if (!error)
        error = output_file_commit(file);
    if (!error)
        print_result(invocation, &diagnosed->diagnosis, path, page.length);
    buffer_free(&page);
    return error;
}

static struct error *run(struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path)
        return error_new(ERROR_USAGE, "report needs -o FILE");
    if (option_value(invocation, "values") && option_value(invocation, "no-heap"))
        return error_new(ERROR_USAGE, "--values shows objects of the heap, which --no-heap leaves out; choose one");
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
    .operands = "TARGET -o FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Write findings, stacks and memory as one web page",
    .examples = "  jloupe report 4242 -o report.html\n"
                "  jloupe report --properties --values core.4242 -o private.html\n",
    .options =
        {
            {"output", "FILE", "the page to write", 'o'},
            FORCE_OPTION,
            {"no-heap", NULL, "leave out the memory, so that a process is not copied", 0},
            {"values", NULL, "show the fields of the objects that hold the memory; they can be secret", 0},
            {"properties", NULL, "show the system properties and the command line, with secrets masked", 0},
            {"secrets", NULL, "show them unmasked", 0},
            WAIT_OPTION,
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
