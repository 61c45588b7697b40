#include "render/html/page.h"

/* Joins the files into one string. */
#define EMBED(symbol, files)                                                                                           \
    __asm__(".pushsection .rodata\n" #symbol ":\n.irp file," files "\n.incbin \"" PAGE_FOLDER "\\file\"\n.endr\n"      \
            ".byte 0\n.popsection\n")
#define SHARED_SCRIPTS "dom.js,view.js,search.js,boxes.js,flames.js,flame.js,"

extern const char page_markup[], page_style[], page_script[], profile_markup[], profile_script[];

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script, SHARED_SCRIPTS "waits.js,threads.js,stacks.js,account.js,suspects.js,treemap.js,classes.js,"
                                  "results.js,main.js");
EMBED(profile_markup, "profile.html");
EMBED(profile_script, SHARED_SCRIPTS "profile.js");

static const char *const PLACEHOLDERS[PAGE_PARTS] = {
    [PART_TITLE] = "<!-- TITLE -->",     [PART_SUMMARY] = "<!-- SUMMARY -->", [PART_FINDINGS] = "<!-- FINDINGS -->",
    [PART_WAITS] = "<!-- WAITS -->",     [PART_CHECKS] = "<!-- CHECKS -->",   [PART_METHODS] = "<!-- METHODS -->",
    [PART_ACCOUNT] = "<!-- ACCOUNT -->", [PART_JVM] = "<!-- JVM -->",         [PART_FOOTER] = "<!-- FOOTER -->"};

/* In JSON a `<` can only be inside a string. Without any, nothing can end the element that holds the data. */
static const char ESCAPED_BRACKET[] = "\\u003c";

/* Copies the markup up to a placeholder, and returns what follows that. */
static const char *copy_up_to(const char *markup, const char *placeholder, struct buffer *out) {
    const char *place = strstr(markup, placeholder);
    buffer_append(out, markup, place - markup);
    return place + strlen(placeholder);
}

void page_finish(struct page *page, const struct buffer *json, struct buffer *out) {
    const char *markup = copy_up_to(page->kind == PAGE_PROFILE ? profile_markup : page_markup, "/* STYLE */", out);
    buffer_add_string(out, page_style);
    for (enum page_part part = 0; part < PAGE_PARTS; part++) {
        if (page->parts[part].length)
            markup = copy_up_to(markup, PLACEHOLDERS[part], out);
        buffer_append(out, page->parts[part].data, page->parts[part].length);
        buffer_free(&page->parts[part]);
    }
    markup = copy_up_to(markup, "\"DATA\"", out);
    for (size_t i = 0; i < json->length; i++) {
        if (json->data[i] == '<')
            buffer_add_string(out, ESCAPED_BRACKET);
        else
            buffer_add_char(out, json->data[i]);
    }
    markup = copy_up_to(markup, "/* SCRIPT */", out);
    buffer_add_string(out, page->kind == PAGE_PROFILE ? profile_script : page_script);
    buffer_add_string(out, markup);
}

size_t page_size(const struct page *page) {
    size_t size = strlen(page_markup) + strlen(page_style) + strlen(page_script);
    for (enum page_part part = 0; part < PAGE_PARTS; part++)
        size += page->parts[part].length;
    return size;
}

size_t page_data_size(const char *json, size_t length) {
    size_t size = length;
    for (size_t i = 0; i < length; i++)
        size += json[i] == '<' ? strlen(ESCAPED_BRACKET) - 1 : 0;
    return size;
}
