#include "base/output/json.h"
#include "render/settings.h"

void processes_print_json(struct output *output, const running_jvm_list *rows, const struct warnings *warnings) {
    json_begin_document(output, "jloupe.ps");
    json_begin_array(output, "jvms");
    VECTOR_EACH (row, rows) {
        json_begin_object(output, NULL);
        json_integer(output, "pid", row->pid);
        json_integer(output, "inner_pid", row->inner_pid);
        json_string(output, "user", row->user);
        json_string(output, "version", row->version);
        json_integer(output, "uptime_seconds", (int64_t)row->uptime);
        json_string(output, "main", row->main);
        json_string(output, "command", row->command);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_document(output, warnings);
}
