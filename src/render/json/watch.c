#include "render/watch.h"

#include "base/output/json.h"
#include "render/json/target.h"

void watch_print_json(struct output *output, const struct watch_result *result, struct why_view view) {
    static const char *const ends[] = {
        [WATCH_STALLED] = "stall", [WATCH_INTERRUPTED] = "interrupted", [WATCH_JVM_EXITED] = "jvm_exited"};
    json_begin_document(output, "jloupe.why");
    json_target(output, result->diagnosis->jvm);
    json_begin_object(output, "watch");
    json_string(output, "end", ends[result->end]);
    json_real(output, "seconds", result->seconds);
    json_integer(output, "doubts", (int64_t)result->doubts);
    json_string(output, "capture", result->core);
    json_end_object(output);
    why_add_json_members(output, result->diagnosis, view);
    json_end_document(output, result->diagnosis->jvm->warnings);
}
