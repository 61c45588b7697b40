#include "base/text.h"
#include "render/heap.h"

#include <inttypes.h>

void histogram_print_text(struct output *output, const struct jvm_facts *jvm, const struct histogram *histogram,
                          size_t limit, const char *earlier) {
    struct buffer *text = &output->text;
    const char *numbers = earlier ? "%+13" PRId64 "  %+13" PRId64 : "%13" PRId64 "  %13" PRId64;
    buffer_printf(
        text, " num     #instances         #bytes  class name%s\n----------------------------------------------%s\n",
        jvm->has_modules ? " (module)" : "", jvm->has_modules ? "---------" : "");
    for (size_t i = 0; i < MIN_OF(histogram->rows.count, limit); i++) {
        const struct histogram_row *row = &histogram->rows.items[i];
        buffer_printf(text, "%4zu: ", i + 1);
        buffer_printf(text, numbers, row->instances, row->bytes);
        buffer_add_string(text, "  ");
        text_add_escaped(text, row->name);
        if (row->module) {
            buffer_add_string(text, " (");
            text_add_escaped(text, row->module);
            buffer_add_string(text, row->module_version ? "@" : "");
            text_add_escaped(text, row->module_version ? row->module_version : "");
            buffer_add_char(text, ')');
        }
        buffer_add_char(text, '\n');
    }
    buffer_add_string(text, "Total ");
    buffer_printf(text, numbers, histogram->instances, histogram->bytes);
    buffer_add_char(text, '\n');
}
