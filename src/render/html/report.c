#include "analysis/waits/wait_picture.h"
#include "base/output/json.h"
#include "render/html/page.h"
#include "render/html/parts.h"
#include "render/json/target.h"
#include "render/memory.h"
#include "render/why.h"

enum {
    FINDINGS = 10,
    HOLDERS = 5,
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

static void add_account(struct output *data, const struct memory_overview *memory) {
    if (!memory) {
        json_raw(data, "account", "null");
        return;
    }
    json_begin_object(data, "account");
    memory_add_json_members(data, memory, HOLDERS);
    json_end_object(data);
}

void report_write(const struct report *report, struct buffer *page) {
    struct diagnosis *diagnosis = report->diagnosis;
    struct output data = {0};
    json_begin_document(&data, "jloupe.report-page");
    json_string(&data, "jloupe", JLOUPE_VERSION);
    json_target(&data, diagnosis->jvm);
    why_add_json_members(&data, diagnosis, (struct why_view){.limit = FINDINGS});
    add_waits(&data, diagnosis);
    add_account(&data, report->memory);
    report_add_heap(&data, report);
    report_add_settings(&data, report);
    size_t used = page_empty_size() + page_data_size(data.text.data, data.text.length);
    report_add_stacks(&data, diagnosis,
                      MAX_OF(PAGE_BYTES_AIMED_AT - MIN_OF(used, PAGE_BYTES_AIMED_AT), LEAST_ROOM_FOR_STACKS));
    json_end_document(&data, diagnosis->jvm->warnings);
    page_write(PAGE_REPORT, data.text.data, data.text.length, page);
    buffer_free(&data.text);
}
