#include "render/html/page.h"

#define FILE_BYTES(name) ".incbin \"" PAGE_FOLDER name "\"\n"
#define EMBED(symbol, files) __asm__(".pushsection .rodata\n" #symbol ":\n" files ".byte 0\n.popsection\n")

extern const char page_markup[], page_style[], page_script[], profile_markup[], profile_script[];

EMBED(page_markup, FILE_BYTES("page.html"));
EMBED(page_style, FILE_BYTES("page.css"));
EMBED(page_script, FILE_BYTES("dom.js") FILE_BYTES("findings.js") FILE_BYTES("waits.js") FILE_BYTES("flame.js")
                       FILE_BYTES("stacks.js") FILE_BYTES("account.js") FILE_BYTES("suspects.js")
                           FILE_BYTES("treemap.js") FILE_BYTES("tables.js") FILE_BYTES("main.js"));
EMBED(profile_markup, FILE_BYTES("profile.html"));
EMBED(profile_script, FILE_BYTES("dom.js") FILE_BYTES("flame.js") FILE_BYTES("profile.js"));

/* In JSON a `<` can only be inside a string. Without any, nothing can end the element that holds the data. */
static const char ESCAPED_BRACKET[] = "\\u003c";

/* Copies the markup up to a placeholder, and returns what follows that. */
static const char *copy_up_to(const char *markup, const char *placeholder, struct buffer *out) {
    const char *place = strstr(markup, placeholder);
    buffer_append(out, markup, place - markup);
    return place + strlen(placeholder);
}

void page_write(enum page_kind kind, const char *json, size_t length, struct buffer *out) {
    const char *markup = copy_up_to(kind == PAGE_PROFILE ? profile_markup : page_markup, "/* STYLE */", out);
    buffer_add_string(out, page_style);
    markup = copy_up_to(markup, "\"DATA\"", out);
    for (size_t i = 0; i < length; i++) {
        if (json[i] == '<')
            buffer_add_string(out, ESCAPED_BRACKET);
        else
            buffer_add_char(out, json[i]);
    }
    markup = copy_up_to(markup, "/* SCRIPT */", out);
    buffer_add_string(out, kind == PAGE_PROFILE ? profile_script : page_script);
    buffer_add_string(out, markup);
}

size_t page_empty_size(void) {
    return strlen(page_markup) + strlen(page_style) + strlen(page_script);
}

size_t page_data_size(const char *json, size_t length) {
    size_t size = length;
    for (size_t i = 0; i < length; i++)
        size += json[i] == '<' ? strlen(ESCAPED_BRACKET) - 1 : 0;
    return size;
}
