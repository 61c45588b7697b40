#include "render/html/markup.h"

#include "base/text.h"

#include <stdio.h>
#include <time.h>

static void add_text(struct buffer *out, const char *text, bool may_wrap) {
    struct buffer visible = {0};
    text_add_escaped(&visible, text);
    for (const char *next = buffer_string(&visible); *next; next++) {
        if (may_wrap && next > visible.data && (next[-1] == '.' || (*next == '$' && next[-1] != '$')))
            buffer_add_string(out, "<wbr>");
        if (strchr("<>&\"", *next))
            buffer_printf(out, "&#%d;", *next);
        else
            buffer_add_char(out, *next);
    }
    buffer_free(&visible);
}

void markup_add(struct buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *place; (place = strstr(format, "%s")); format = place + 2) {
        buffer_append(out, format, place - format);
        add_text(out, va_arg(arguments, const char *), false);
    }
    buffer_add_string(out, format);
    va_end(arguments);
}

void markup_add_names(struct buffer *out, const char *text) {
    add_text(out, text, true);
}

void markup_add_fact(struct buffer *out, const char *label, const char *value) {
    markup_add(out, "<div><dt>%s</dt> <dd>%s</dd></div>", label, value);
}

void markup_add_jvm_facts(struct buffer *out, const struct jvm_facts *jvm) {
    char text[64];
    struct tm utc;
    if (jvm->version) {
        snprintf(text, sizeof text, "%.*s", (int)strcspn(jvm->version, "-+"), jvm->version);
        markup_add_fact(out, "Java", text);
    }
    if (jvm->time && gmtime_r(&jvm->time, &utc) && strftime(text, sizeof text, "%F %T UTC", &utc))
        markup_add_fact(out, "Taken", text);
}

void markup_add_warnings(struct buffer *out, const struct warnings *warnings, const char *class_name) {
    VECTOR_EACH (text, &warnings->texts)
        markup_add(out, "<p class=\"sentence %s\">%s.</p>\n", class_name, *text);
}
