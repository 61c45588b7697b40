#include "render/json/target.h"

void json_target(struct output *output, const struct jvm_facts *jvm) {
    char time_text[32];
    struct tm utc;
    json_begin_object(output, "target");
    json_integer(output, "pid", jvm->process_id);
    json_integer(output, "inner_pid", jvm->inner_id);
    json_string(output, "core", jvm->file);
    json_string(output, "time",
                gmtime_r(&jvm->time, &utc) && strftime(time_text, sizeof time_text, "%FT%TZ", &utc) ? time_text : NULL);
    json_real(output, "paused_ms", (double)(int64_t)(jvm->paused_seconds * 1e6) / 1e3);
    json_string(output, "vm", jvm->product);
    json_string(output, "version", jvm->version);
    json_integer(output, "release", jvm->release);
    json_end_object(output);
}
