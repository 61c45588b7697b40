#include "base/warnings.h"

#include "base/buffer.h"
#include "base/log.h"

static void add(struct warnings *warnings, const char *format, va_list arguments) {
    struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    VECTOR_EACH (earlier, &warnings->texts) {
        if (strcmp(*earlier, buffer_string(&text)) == 0) {
            buffer_free(&text);
            return;
        }
    }
    log_template("warning", format, NULL);
    VECTOR_PUSH(&warnings->texts, buffer_take_string(&text));
}

void warn_partial(struct warnings *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(warnings, format, arguments);
    va_end(arguments);
    warnings->is_partial = true;
    warnings->partial_count++;
}

void warn_remark(struct warnings *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(warnings, format, arguments);
    va_end(arguments);
}

void warnings_free(struct warnings *warnings) {
    VECTOR_EACH (text, &warnings->texts)
        free(*text);
    VECTOR_FREE(&warnings->texts);
}

struct warnings_mark warnings_mark(const struct warnings *warnings) {
    return (struct warnings_mark){warnings->texts.count, warnings->is_partial};
}

void warnings_go_back(struct warnings *warnings, struct warnings_mark mark) {
    if (warnings->texts.count > mark.count)
        LOG("the last %zu warnings are taken back", warnings->texts.count - mark.count);
    while (warnings->texts.count > mark.count)
        free(warnings->texts.items[--warnings->texts.count]);
    warnings->is_partial = mark.is_partial;
}
