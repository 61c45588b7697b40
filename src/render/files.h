/* Telling of a file that has been written, as text and as JSON. */
#pragma once

#include "base/output/output.h"
#include "model/files.h"

void capture_print_text(struct output *output, const struct jvm_facts *jvm, const char *path,
                        const struct capture_summary *summary);
void capture_print_json(struct output *output, const struct jvm_facts *jvm, const char *path,
                        const struct capture_summary *summary);
void dump_print_text(struct output *output, const char *path, const struct dump_summary *summary);
void dump_print_json(struct output *output, const struct jvm_facts *jvm, const char *path,
                     const struct dump_summary *summary);

struct report_summary {
    size_t bytes, threads, findings;
};

void report_print_text(struct output *output, const char *path, const struct report_summary *summary);
void report_print_json(struct output *output, const struct jvm_facts *jvm, const char *path,
                       const struct report_summary *summary);
