#include "base/output/json.h"
#include "render/heap.h"
#include "render/json/objects.h"
#include "render/json/target.h"

void histogram_print_json(struct output *output, const struct jvm_facts *jvm, const struct histogram *histogram,
                          size_t limit, const char *earlier) {
    json_begin_document(output, "jloupe.histo");
    json_target(output, jvm);
    json_string(output, "growth_since", earlier);
    json_coverage(output, histogram->coverage, histogram->bytes_not_understood);
    json_integer(output, "instances", histogram->instances);
    json_integer(output, "bytes", histogram->bytes);
    json_begin_array(output, "classes");
    for (size_t i = 0; i < MIN_OF(histogram->rows.count, limit); i++) {
        const struct histogram_row *row = &histogram->rows.items[i];
        json_begin_object(output, NULL);
        json_string(output, "name", row->name);
        json_string(output, "module", row->module);
        json_integer(output, "instances", row->instances);
        json_integer(output, "bytes", row->bytes);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_document(output, jvm->warnings);
}
