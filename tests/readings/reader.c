/*
 * Keeps one evidence open, and reads it as each line of its input says: "KIND COUNT". Each answer ends with a line that
 * has END and the bytes in use. At the end of the input it closes the evidence, and shows its first dump once more.
 */
#include "base/cstring.h"
#include "evidence/classes.h"
#include "evidence/heap.h"
#include "evidence/observe.h"
#include "evidence/settings.h"
#include "evidence/threads.h"
#include "evidence/vm.h"
#include "hotspot/metadata/klass.h"
#include "render/stack.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizers' name
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static struct evidence *evidence;
static struct jvm_facts facts;
static struct thread_dump first_dump;

static void check(struct error *error) {
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static size_t bytes_in_use(void) {
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    struct mallinfo2 use = mallinfo2();
    return use.uordblks + use.hblkhd;
}

static void show_dump(const struct thread_dump *dump) {
    struct stack_report report = {.jvm = &facts};
    struct output output;
    output_open(&output);
    VECTOR_EACH (thread, &dump->threads)
        VECTOR_PUSH(&report.threads, thread);
    stack_report_complete(&report, dump);
    stack_print_json(&report, &output);
    output_flush(&output);
    buffer_free(&output.text);
    stack_report_free(&report);
}

static void read_threads(bool is_mixed, bool shows) {
    struct thread_dump dump;
    thread_list own = {0};
    struct map accounting = {0};
    check(evidence_read_threads(evidence, (struct thread_request){.native_frames = is_mixed}, &dump));
    if (!is_mixed)
        evidence_list_own_threads(evidence, &dump, &own);
    evidence_account_threads(evidence, &own, &accounting);
    map_free(&accounting);
    VECTOR_FREE(&own);
    if (shows)
        show_dump(&dump);
    if (shows && !first_dump.memory)
        first_dump = dump;
    else
        thread_dump_free(&dump);
}

static void inspect(UNUSED void *context, UNUSED struct inspector *inspector) {
}

static void observe(void) {
    struct observation observation;
    check(evidence_observe(evidence, &observation, inspect, NULL));
    observation_free(&observation);
}

static void read_settings(void) {
    struct jvm_settings settings;
    check(evidence_read_settings(evidence, (struct settings_request){.properties = true, .counters = true}, &settings));
    jvm_settings_free(&settings);
}

static void extract_classes(void) {
    struct class_list list;
    struct extracted_class *classes;
    check(evidence_extract_classes(evidence, "java.lang.Thread", &list, &classes));
    extracted_classes_free(classes, list.classes.count);
    class_list_free(&list);
}

static void ignore_objects(UNUSED void *context, UNUSED size_t worker, UNUSED struct heap_cursor *cursor,
                           UNUSED const struct heap_object *objects, UNUSED size_t count) {
}

static bool survey(UNUSED void *context, struct heap *heap) {
    return heap_visit(heap, "Visiting", ignore_objects, NULL);
}

static void read_roots(void) {
    struct heap *heap;
    check(evidence_open_heap(evidence, HEAP_OF_LIVE_OBJECTS, &heap));
    heap_roots(heap);
    check(heap_conclude(heap));
    heap_close(heap);
}

static struct error *describe_classes(void *text, struct vm *vm) {
    klass_list klasses = {0};
    klasses_read(vm, &klasses);
    VECTOR_EACH (each, &klasses) {
        struct klass *klass = *each;
        klass_read_fields(vm, klass);
        klass_read_module(vm, klass);
        buffer_printf(text, "%" PRIx64 " %s %s", klass->address, klass->name, klass->module ?: "-");
        for (size_t i = 0; i < klass->field_count; i++)
            buffer_printf(text, " %s:%s@%u", klass->fields[i].name, klass->fields[i].signature,
                          klass->fields[i].offset);
        buffer_add_char(text, '\n');
    }
    VECTOR_FREE(&klasses);
    return NULL;
}

static void read_fields(bool shows) {
    struct buffer text = {0};
    check(evidence_read(evidence, describe_classes, &text));
    if (shows)
        fputs(buffer_string(&text), stdout);
    buffer_free(&text);
}

static void read_once(const char *kind, bool shows) {
    if (string_equals(kind, "threads") || string_equals(kind, "mixed"))
        read_threads(string_equals(kind, "mixed"), shows);
    else if (string_equals(kind, "observation"))
        observe();
    else if (string_equals(kind, "settings"))
        read_settings();
    else if (string_equals(kind, "classes"))
        extract_classes();
    else if (string_equals(kind, "fields"))
        read_fields(shows);
    else if (string_equals(kind, "survey"))
        check(evidence_survey_heap(evidence, false, survey, NULL));
    else if (string_equals(kind, "roots"))
        read_roots();
    else
        check(error_new(ERROR_USAGE, "there is no reading \"%s\"", kind));
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    struct warnings warnings = {0};
    check(evidence_open(argv[1], NULL, &warnings, &evidence));
    facts = *evidence_jvm(evidence);
    for (char line[100]; fgets(line, sizeof line, stdin);) {
        char *rest = line;
        const char *kind = strsep(&rest, " ");
        for (long left = rest ? atol(rest) : 0; left > 0; left--) {
            warnings_go_back(&warnings, (struct warnings_mark){0});
            read_once(kind, left == 1);
        }
        printf("END %zu\n", bytes_in_use());
        fflush(stdout);
    }
    evidence_close(evidence);
    if (first_dump.memory)
        show_dump(&first_dump);
    thread_dump_free(&first_dump);
    warnings_free(&warnings);
    return 0;
}
