#include "analysis/phrases.h"
#include "base/cstring.h"
#include "base/output/json.h"
#include "render/html/markup.h"
#include "render/html/parts.h"
#include "render/memory.h"

enum {
    HOLDERS = 5,
    PAGE_BYTES_AIMED_AT = 4700000, /* The last group or name may go over. */
    LEAST_ROOM_FOR_STACKS = 500000
};

/* Its main class or jar. The arguments can be secret. */
static const char *name_program(struct arena *arena, const struct report *report) {
    const char *command = report->settings->command, *file = report->diagnosis->jvm->file;
    const char *path = command && *command ? arena_copy_text(arena, command, strcspn(command, " ")) : file ?: "JVM";
    return phrase_shortened(arena, path_last_part(path), LONGEST_SHOWN_NAME);
}

static void add_summary(struct buffer *out, const struct report *report, const char *program) {
    struct arena *arena = &report->diagnosis->arena;
    const struct jvm_facts *jvm = report->diagnosis->jvm;
    const struct thread_dump *dump = &report->diagnosis->seen.dump;
    size_t virtual = 0;
    VECTOR_EACH (thread, &dump->threads)
        virtual += thread->kind == THREAD_VIRTUAL;
    const char *threads = phrase_number(arena, dump->threads.count);
    markup_add(out, "<h1>%s</h1>\n<dl>", program);
    if (jvm->file_kind)
        markup_add_fact(out, "Made from a", jvm->file_kind);
    if (jvm->process_id)
        markup_add_fact(out, jvm->file ? "Core of process" : "Process", arena_printf(arena, "%d", jvm->process_id));
    markup_add_fact(out, "Threads",
                    virtual ? arena_printf(arena, "%s (%s virtual)", threads, phrase_number(arena, virtual)) : threads);
    if (report->retained)
        markup_add_fact(out, "Live heap", phrase_size(arena, report->retained->bytes));
    markup_add_jvm_facts(out, jvm);
    markup_add(out, "</dl>\n");
    if (jvm->warnings->is_partial)
        markup_add_warnings(out, jvm->warnings, "warning");
}

static void add_footer(struct buffer *out, const struct report *report) {
    const struct warnings *warnings = report->diagnosis->jvm->warnings;
    markup_add(out, "<p>Made by jloupe %s. Field values are %s. System properties and the command line are %s.</p>\n",
               JLOUPE_VERSION, report->values ? "included" : "left out",
               report->shows_properties ? "included" : "left out");
    if (!warnings->is_partial)
        markup_add_warnings(out, warnings, "remark");
}

/* The answer is markup, since a leak that has reached no limit is no finding, and a preview must show it too. */
static void add_account(struct buffer *out, struct output *data, const struct memory_overview *memory) {
    if (!memory) {
        json_raw(data, "account", "null");
        return;
    }
    markup_add(out, "<h2>Where the memory went</h2><div class=\"card answer\">");
    VECTOR_EACH (sentence, &memory->answer)
        markup_add(out, "<p>%s</p>\n", *sentence);
    markup_add(out, "</div>");
    json_begin_object(data, "account");
    memory_add_json_members(data, memory, HOLDERS);
    json_end_object(data);
}

void report_write(const struct report *report, struct buffer *out) {
    struct diagnosis *diagnosis = report->diagnosis;
    struct arena *arena = &diagnosis->arena;
    struct page page = {.kind = PAGE_REPORT};
    struct output data = {0};
    struct wait_picture picture;
    wait_picture_build(&diagnosis->graph, arena, &picture);
    const char *program = name_program(arena, report);
    pid_t id = diagnosis->jvm->process_id;
    add_summary(&page.parts[PART_SUMMARY], report, program);
    report_add_findings(&page, diagnosis, id ? arena_printf(arena, "%s %d", program, id) : program);
    report_add_settings(&page.parts[PART_JVM], report);
    add_footer(&page.parts[PART_FOOTER], report);

    json_begin_object(&data, NULL);
    report_add_waits(&page, &data, &picture, arena);
    add_account(&page.parts[PART_ACCOUNT], &data, report->memory);
    report_add_heap(&data, report);
    size_t used = page_size(&page) + page_data_size(data.text.data, data.text.length);
    report_add_stacks(&data, diagnosis, &picture,
                      MAX_OF(PAGE_BYTES_AIMED_AT - MIN_OF(used, PAGE_BYTES_AIMED_AT), LEAST_ROOM_FOR_STACKS));
    json_end_object(&data);
    page_finish(&page, &data.text, out);
    buffer_free(&data.text);
    VECTOR_FREE(&picture.nodes);
}
