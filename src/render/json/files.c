#include "render/files.h"
#include "base/output/json.h"
#include "render/json/objects.h"
#include "render/json/target.h"

static void begin(struct output *output, const char *schema, const struct jvm_facts *jvm, const char *path) {
    json_begin_document(output, schema);
    json_target(output, jvm);
    json_string(output, "file", path);
}

void capture_print_json(struct output *output, const struct jvm_facts *jvm, const char *path,
                        const struct capture_summary *summary) {
    begin(output, "jloupe.capture", jvm, path);
    json_unsigned(output, "stored_bytes", summary->stored_bytes);
    json_unsigned(output, "apparent_bytes", summary->apparent_bytes);
    json_unsigned(output, "threads", summary->threads);
    json_end_document(output, jvm->warnings);
}

void dump_print_json(struct output *output, const struct jvm_facts *jvm, const char *path,
                     const struct dump_summary *summary) {
    begin(output, "jloupe.dump", jvm, path);
    json_coverage(output, summary->coverage, summary->bytes_not_understood);
    json_unsigned(output, "objects", summary->objects);
    json_unsigned(output, "file_bytes", summary->bytes);
    json_end_document(output, jvm->warnings);
}

void report_print_json(struct output *output, const struct jvm_facts *jvm, const char *path,
                       const struct report_summary *summary) {
    begin(output, "jloupe.report", jvm, path);
    json_unsigned(output, "file_bytes", summary->bytes);
    json_unsigned(output, "thread_count", summary->threads);
    json_unsigned(output, "finding_count", summary->findings);
    json_end_document(output, jvm->warnings);
}
