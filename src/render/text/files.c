#include "render/files.h"
#include "analysis/phrases.h"
#include "base/text.h"

#include <inttypes.h>

static void print_name(struct output *output, const char *path) {
    buffer_add_string(&output->text, "Wrote ");
    text_add_escaped(&output->text, path);
    buffer_add_string(&output->text, ": ");
}

void capture_print_text(struct output *output, const struct jvm_facts *jvm, const char *path,
                        const struct capture_summary *summary) {
    print_name(output, path);
    output_size(output, summary->stored_bytes);
    buffer_add_string(&output->text, " on disk, ");
    output_size(output, summary->apparent_bytes);
    buffer_printf(&output->text, " with its holes. The JVM was paused for %.0f ms.\n", jvm->paused_seconds * 1e3);
}

void dump_print_text(struct output *output, const char *path, const struct dump_summary *summary) {
    print_name(output, path);
    buffer_printf(&output->text, "%" PRIu64 " objects in ", summary->objects);
    output_size(output, summary->bytes);
    buffer_add_string(&output->text, ".\n");
}

void report_print_text(struct output *output, const char *path, const struct report_summary *summary) {
    struct arena arena = {0};
    print_name(output, path);
    buffer_printf(&output->text, "%s and %s in %s.\n", phrase_count(&arena, summary->findings, "finding"),
                  phrase_count(&arena, summary->threads, "thread"), phrase_size(&arena, summary->bytes));
    arena_free(&arena);
}
