#include "render/text/paragraph.h"

#include "base/text.h"

enum {
    LINE_WIDTH = 100
};

void paragraph_add(struct buffer *text, const char *lead, const char *paragraph) {
    struct buffer escaped = {0};
    text_add_escaped(&escaped, paragraph);
    size_t indent = strlen(lead), column = indent;
    buffer_add_string(text, lead);
    for (const char *word = buffer_string(&escaped); *word;) {
        size_t spaces = strspn(word, " "), length = spaces + strcspn(word + spaces, " ");
        if (spaces && column > indent && column + length > LINE_WIDTH) {
            buffer_printf(text, "\n%*s", (int)indent, "");
            column = indent;
            word += spaces;
            length -= spaces;
        }
        buffer_append(text, word, length);
        column += length;
        word += length;
    }
    buffer_add_char(text, '\n');
    buffer_free(&escaped);
}
